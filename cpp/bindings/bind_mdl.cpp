#include <map>

#include "bindings/records.h"
#include "geometry/procrustes.h"
#include "mdl/correspond.h"

namespace mdlshape {
namespace {

Layouts layouts_called(const std::optional<std::string>& pose) {
  if (!pose) return Layouts::kUnknown;
  return *pose == "alike" ? Layouts::kAlike : Layouts::kAny;
}

// The list of what `of` gives for each item.
template <class Item, class Getter>
py::list for_each(const std::vector<Item>& items, Getter of) {
  py::list values;
  for (const Item& item : items) values.append(of(item));
  return values;
}

void bind_atlas(py::module_ module) {
  py::class_<Atlas>(module, "Atlas", py::module_local())
      .def(py::init([](const py::object& contents) {
        Atlas atlas = record_from<Atlas>(contents);
        atlas.check();
        return atlas;
      }))
      .def("contents", [](Atlas& atlas) { return to_tree(atlas); })
      .def_property_readonly("nodes", &Atlas::nodes)
      .def_property_readonly("landmark_marks",
                             [](const Atlas& atlas) {
                               return for_each(atlas.curves,
                                               [](auto& curve) { return curve.landmark_marks(); });
                             })
      .def_property_readonly("guided",
                             [](const Atlas& atlas) {
                               return for_each(atlas.starts.reference.curves,
                                               [](auto& curve) { return curve.profile.size() > 0; });
                             })
      .def_property_readonly("follows_pose", [](const Atlas& atlas) { return atlas.starts.follows_pose(); })
      .def_property_readonly("follows_tracing",
                             [](const Atlas& atlas) { return atlas.starts.follows_tracing(); })
      .def_property_readonly("pose_assumed", [](const Atlas& atlas) { return atlas.starts.pose_assumed; });
}

// Each is an action, a specimen, a curve, a mark and a position.
using CorrectionRows = std::vector<std::tuple<std::string, Index, Index, Index, double>>;

std::vector<Correction> corrections_from(const CorrectionRows& rows) {
  const std::map<std::string, Correction::Action> actions{{"leave out", Correction::kLeaveOut},
                                                          {"flip", Correction::kFlip},
                                                          {"unflip", Correction::kUnflip},
                                                          {"turn", Correction::kTurn},
                                                          {"place", Correction::kPlace}};
  std::vector<Correction> corrections;
  for (const auto& [action, specimen, curve, mark, position] : rows)
    corrections.push_back({actions.at(action), specimen, curve, mark, position});
  return corrections;
}

}  // namespace

void bind_mdl(py::module_ module) {
  module.attr("FLAGS") = py::dict("REVERSED"_a = int(kIsReversed), "FLIPPED"_a = int(kIsFlipped),
                                  "MIRRORED"_a = int(kIsMirrored), "AMBIGUOUS"_a = int(kIsAmbiguous),
                                  "OUTLIER"_a = int(kIsOutlier), "DISORDERED"_a = int(kIsDisordered),
                                  "LEFT_OUT"_a = int(kIsLeftOut));

  bind_atlas(module);
  py::class_<SpecimenSet>(module, "SpecimenSet", py::module_local())
      .def(py::init([](const PointsView& points, const OffsetsView& offsets,
                       const std::vector<std::string>& names) {
             std::vector<Ends> ends;
             for (const std::string& name : names) ends.push_back(ends_called(name));
             return SpecimenSet(points, offsets, ends);
           }),
           "points"_a.noconvert(), "offsets"_a.noconvert(), "ends"_a, py::keep_alive<1, 2>(),
           py::keep_alive<1, 3>());

  module.def("correspond", [](const SpecimenSet& set, std::vector<RowMatrix> landmarks, Vector flipped,
                              std::vector<OutlineProfile> profiles, const CorrectionRows& corrections,
                              std::vector<Index> steps, bool reflect, bool given,
                              const std::optional<std::string>& pose, bool slides_by_mdl, double sigma_cut,
                              double curvature, double elastic, int passes, int threads,
                              py::object progress) {
    const CorrespondOptions options{
        {reflect, given, layouts_called(pose)}, steps, sigma_cut, curvature, elastic, passes, slides_by_mdl};
    Correspondence found = without_gil([&] {
      return correspond(
          set, {std::move(landmarks), std::move(flipped), corrections_from(corrections), std::move(profiles)},
          options, python_work(threads, progress));
    });
    return py::make_tuple(std::move(found.atlas), found.placement.positions, found.placement.flags,
                          found.summary.costs, reason_for(found.summary.stop));
  });

  module.def("place_marks",
             [](const SpecimenSet& set, std::vector<RowMatrix> landmarks, Vector flipped,
                std::vector<OutlineProfile> profiles, const Atlas& atlas, int threads, py::object progress) {
               Placement placement = without_gil([&] {
                 return place_marks(set, {std::move(landmarks), std::move(flipped), {}, std::move(profiles)},
                                    atlas, python_work(threads, progress));
               });
               return std::pair(std::move(placement.positions), std::move(placement.flags));
             });

  module.def(
      "description_length",
      [](TableView marks, double sigma_cut, int threads) {
        return description_length(shapes_of(marks), sigma_cut, python_work(threads, Py_None));
      },
      ReleaseGil());
  module.def("mode_cost", py::vectorize(mode_cost));
}

}  // namespace mdlshape
