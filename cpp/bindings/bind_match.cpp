#include "bindings/bindings.h"
#include "match/cascade.h"
#include "match/distances.h"
#include "match/outline_match.h"
#include "match/point_match.h"

namespace mdlshape {

void bind_match(py::module_ module) {
  module.attr("smoothing") = kMatchSmoothing;
  py::class_<MatchRules>(module, "Rules", py::module_local())
      .def(py::init<bool, bool, bool, bool, Index>(), "ordered"_a, "free_ends"_a, "rotate"_a, "reflect"_a,
           "points"_a);

  module.def(
      "match_outlines",
      [](PointsView a, PointsView b, bool closed, const MatchRules& rules) {
        const Polyline first(a, closed), second(b, closed);
        const OutlineMatch match = match_outlines({first, rules}, {second, rules}, rules);
        return std::tuple(match.distance, match.mirrored, match.positions,
                          first.at(Vector(match.positions.col(0))),
                          second.at(Vector(match.positions.col(1))));
      },
      ReleaseGil());
  module.def(
      "match_points",
      [](PointsView a, PointsView b, const MatchRules& rules) {
        const PointMatch match = match_points({a, rules}, {b, rules}, rules);
        return std::tuple(match.distance, match.mirrored, match.pairs);
      },
      ReleaseGil());
  module.def(
      "distances_within",
      [](PointsView points, OffsetsView offsets, bool closed, const MatchRules& rules, int threads,
         py::handle progress) {
        return distances_within({points, offsets, closed}, rules, python_work(threads, progress));
      },
      ReleaseGil());
  module.def(
      "distances_between",
      [](PointsView points, OffsetsView offsets, PointsView other_points, OffsetsView other_offsets,
         bool closed, const MatchRules& rules, int threads, py::handle progress) {
        return distances_between({points, offsets, closed}, {other_points, other_offsets, closed}, rules,
                                 python_work(threads, progress));
      },
      ReleaseGil());
  module.def(
      "nearest_outlines",
      [](PointsView points, OffsetsView offsets, PointsView library_points, OffsetsView library_offsets,
         bool closed, Index count, bool skip_same, const MatchRules& rules, int threads,
         py::handle progress) {
        const NearestShapes nearest =
            nearest_outlines({points, offsets, closed}, {library_points, library_offsets, closed}, count,
                             skip_same, rules, python_work(threads, progress));
        return std::pair(nearest.indices, nearest.distances);
      },
      ReleaseGil());
}

}  // namespace mdlshape
