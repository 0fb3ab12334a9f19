#include "bindings/bindings.h"
#include "geometry/procrustes.h"
#include "geometry/survey.h"
#include "mdl/correspond.h"
#include "mdl/published.h"

namespace mdlshape {
namespace {

// Calls visit(name, field) for every field of a guide, so that it crosses to Python and back as a dict.
template <class Visit>
void for_each_field(Guide& guide, Visit visit) {
  visit("ends", guide.rules.ends);
  visit("reflect", guide.rules.reflect);
  visit("given", guide.rules.given);
  visit("n_marks", guide.n_marks);
  visit("curvature_weight", guide.weights.curvature);
  visit("elastic_weight", guide.weights.elastic);
  visit("spacing_weight", guide.weights.spacing);
  visit("arcs", guide.arcs);
  visit("clockwise", guide.clockwise);
  visit("reversed", guide.reversed);
  visit("places", guide.places);
  visit("landmark_knots", guide.landmark_knots);
  visit("template_contexts", guide.starts.pattern.contexts);
  visit("template_shape", guide.starts.pattern.shape);
  visit("cue", guide.starts.evidence.habit.cue);
  visit("usual_cue", guide.starts.evidence.habit.usual);
  visit("overrule", guide.starts.evidence.habit.overrule);
  visit("landmark_places", guide.starts.evidence.landmarks);
  visit("typical_cost", guide.starts.typical_cost);
  visit("outlier_cost", guide.starts.outlier_cost);
  visit("handed", guide.starts.handed);
  visit("mixed", guide.starts.mixed);
  visit("one_hand_contexts", guide.starts.one_hand.contexts);
  visit("one_hand_shape", guide.starts.one_hand.shape);
  visit("cut", guide.summary.shape.cut);
  visit("count", guide.summary.shape.count);
  visit("mean", guide.summary.shape.mean);
  visit("centre", guide.summary.shape.centre);
  visit("soft", guide.summary.shape.soft);
  visit("mean_pull", guide.summary.shape.mean_pull);
  visit("curvature_mean", guide.summary.curvature.mean);
  visit("curvature_slopes", guide.summary.curvature.slopes);
  visit("elastic_mean", guide.summary.elastic.mean);
  visit("elastic_slope", guide.summary.elastic.slope);
  visit("example_shapes", guide.examples.shapes);
  visit("example_knots", guide.examples.knots);
  visit("highest_cost", guide.highest_cost);
  visit("node_pull", guide.summary.node_pull);
}

py::dict to_dict(Guide& guide) {
  py::dict fields;
  for_each_field(guide, [&](const char* name, const auto& field) {
    if constexpr (std::is_enum_v<std::decay_t<decltype(field)>>) {
      fields[name] = int(field);
    } else {
      fields[name] = py::cast(field, py::return_value_policy::copy);
    }
  });
  return fields;
}

Guide from_dict(const py::dict& fields) {
  Guide guide{};
  for_each_field(guide, [&](const char* name, auto& field) {
    using Field = std::decay_t<decltype(field)>;
    try {
      field = Field(fields[name].cast<std::conditional_t<std::is_enum_v<Field>, int, Field>>());
    } catch (const py::cast_error&) {
      throw std::invalid_argument(std::string("the model's ") + name + " is damaged");
    }
  });
  guide.check();
  return guide;
}

template <class Job>
auto without_gil(Job job) {
  py::gil_scoped_release released;
  return job();
}

void bind_hierarchy(py::module_& module) {
  py::class_<Hierarchy>(module, "Hierarchy", py::module_local())
      .def(py::init(
          [](int ends, Index size, std::vector<Index> nodes) { return Hierarchy(Ends(ends), size, nodes); }))
      .def_static("even_nodes", [](int ends, Index size,
                                   Index arcs) { return Hierarchy::even_nodes(Ends(ends), size, arcs); })
      .def_property_readonly("nodes", &Hierarchy::nodes)
      .def("even_parameters", &Hierarchy::even_parameters)
      .def("allows_all", &Hierarchy::allows_all)
      .def("positions_from", &Hierarchy::positions_from, ReleaseGil())
      .def("parameters_from", &Hierarchy::parameters_from, ReleaseGil());
}

}  // namespace

void bind_mdl(py::module_ module) {
  bind_hierarchy(module);

  module.def("optimise", [](const OutlineSet& outlines, const Hierarchy& hierarchy, int mode, bool gradient,
                            double sigma_cut, const Vector& wanted, TableView parameters,
                            const Vector& target, const Vector& steps, int passes, int threads,
                            py::object progress) {
    const PublishedOptions options{mode, gradient ? Solver::kGradient : Solver::kProbe, sigma_cut, wanted};
    const Run run = without_gil([&] {
      return optimise(outlines, hierarchy, options, {parameters.transpose(), target, steps}, passes,
                      python_work(threads, progress));
    });
    return py::make_tuple(run.state.parameters, run.state.target, run.state.steps, run.costs, run.parameters,
                          int(run.stop));
  });

  module.def(
      "fit_published",
      [](const OutlineSet& outlines, const OutlineSet& learned_from, const Hierarchy& hierarchy, int mode,
         double sigma_cut, TableView parameters, const Vector& target, int threads, py::handle progress) {
        return fit_published(outlines, learned_from, hierarchy, {mode, Solver::kGradient, sigma_cut, target},
                             {parameters.transpose(), target, {}}, python_work(threads, progress));
      },
      ReleaseGil());

  module.def("correspond", [](const OutlineSet& outlines, const RowMatrix& landmarks, int ends, bool reflect,
                              bool given, Index n_marks, double sigma_cut, double curvature, double elastic,
                              int passes, int threads, py::object progress) {
    const CorrespondOptions options{
        {Ends(ends), reflect, given}, n_marks, sigma_cut, curvature, elastic, passes};
    Learned learned =
        without_gil([&] { return correspond(outlines, landmarks, options, python_work(threads, progress)); });
    return py::make_tuple(to_dict(learned.guide), learned.placement.positions, learned.placement.flags,
                          learned.descent.costs, int(learned.descent.stop));
  });

  module.def("place_marks", [](const OutlineSet& outlines, const RowMatrix& landmarks, const py::dict& fields,
                               int threads, py::object progress) {
    const Guide guide = from_dict(fields);
    Placement placement =
        without_gil([&] { return place_marks(outlines, landmarks, guide, python_work(threads, progress)); });
    return std::pair(std::move(placement.positions), std::move(placement.flags));
  });

  module.def("landmark_marks", [](const py::dict& fields) { return from_dict(fields).landmark_marks(); });
  module.def(
      "shape_hashes",
      [](const OutlineSet& outlines, int threads) {
        return shape_hashes(outlines, python_work(threads, Py_None));
      },
      ReleaseGil());
  module.def(
      "description_length",
      [](TableView marks, double sigma_cut, int threads) {
        return description_length(shapes_of(marks), sigma_cut, python_work(threads, Py_None));
      },
      ReleaseGil());
  module.def("mode_cost", py::vectorize(mode_cost));
}

}  // namespace mdlshape
