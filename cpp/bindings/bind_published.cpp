#include "bindings/records.h"

namespace mdlshape {

void bind_published(py::module_ module) {
  py::class_<Hierarchy>(module, "Hierarchy", py::module_local())
      .def(py::init([](const std::string& ends, Index size, std::vector<Index> nodes) {
        return Hierarchy(ends_called(ends), size, nodes);
      }))
      .def_static("even_nodes",
                  [](const std::string& ends, Index size, Index arcs) {
                    return Hierarchy::even_nodes(ends_called(ends), size, arcs);
                  })
      .def_property_readonly("nodes", &Hierarchy::nodes)
      .def("even_parameters", &Hierarchy::even_parameters)
      .def("allows_all", &Hierarchy::allows_all)
      .def("positions_from", &Hierarchy::positions_from, ReleaseGil())
      .def("parameters_from", &Hierarchy::parameters_from, ReleaseGil());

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
                          reason_for(run.stop));
  });

  module.def("learn_atlas", [](const OutlineSet& outlines, const Hierarchy& hierarchy, int mode,
                               double sigma_cut, TableView parameters, const Vector& target) {
    PublishedAtlas atlas = without_gil([&] {
      return learn_atlas(outlines, hierarchy, {mode, Solver::kGradient, sigma_cut, target},
                         {parameters.transpose(), target, {}});
    });
    return to_tree(atlas);
  });

  module.def("fit", [](const OutlineSet& outlines, const Hierarchy& hierarchy, const py::object& tree,
                       int threads, py::object progress) {
    const auto atlas = record_from<PublishedAtlas>(tree);
    return without_gil(
        [&] { return fit_published(outlines, hierarchy, atlas, python_work(threads, progress)); });
  });
}

}  // namespace mdlshape
