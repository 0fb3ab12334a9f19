#include "bindings/bindings.h"
#include "cluster/linkage.h"
#include "cluster/permutations.h"
#include "geometry/outline_distance.h"

namespace mdlshape {

void bind_cluster(py::module_ module) {
  using Table = Eigen::Ref<const RowMatrix>;
  module.def(
      "mean_distance_to_nearest",
      [](Table table, bool holds_distances, RowsView references, Index count, int threads) {
        return mean_distance_to_nearest({table, holds_distances}, references, count,
                                        python_work(threads, Py_None));
      },
      "table"_a, "holds_distances"_a, "references"_a, "count"_a, "threads"_a, ReleaseGil());
  module.def(
      "link_until_gaps",
      [](Table table, bool holds_distances, RowsView members, RowsView offsets,
         Eigen::Ref<const Vector> reach, double slack, int threads) {
        return link_until_gaps({table, holds_distances}, members, offsets, reach, slack,
                               python_work(threads, Py_None));
      },
      "table"_a, "holds_distances"_a, "members"_a, "offsets"_a, "reach"_a, "slack"_a, "threads"_a,
      ReleaseGil());
  module.def(
      "explained_by_chance",
      [](Table values, RowsView groups, VectorView weights, Index permutations, std::uint64_t seed,
         int threads) {
        return explained_by_chance(values, groups, weights, permutations, seed,
                                   python_work(threads, Py_None));
      },
      "values"_a, "groups"_a, "weights"_a, "permutations"_a, "seed"_a, "threads"_a, ReleaseGil());

  module.def(
      "missed_by_marks",
      [](PointsView points, OffsetsView offsets, bool closed, PositionsView positions, int threads) {
        return missed_by_marks({points, offsets, closed}, positions, python_work(threads, Py_None));
      },
      "points"_a, "offsets"_a, "closed"_a, "positions"_a, "threads"_a, ReleaseGil());
  module.def(
      "marked_stretches",
      [](PointsView points, OffsetsView offsets, bool closed, PositionsView positions, Index count) {
        return marked_stretches({points, offsets, closed}, positions, count);
      },
      "points"_a, "offsets"_a, "closed"_a, "positions"_a, "count"_a, ReleaseGil());
  module.def(
      "distances_to_outlines",
      [](PointsView shapes, OffsetsView shape_offsets, PointsView points, OffsetsView offsets, bool closed,
         bool paired, int threads) {
        return distances_to_outlines({shapes, shape_offsets, closed}, {points, offsets, closed}, paired,
                                     python_work(threads, Py_None));
      },
      "shapes"_a, "shape_offsets"_a, "points"_a, "offsets"_a, "closed"_a, "paired"_a, "threads"_a,
      ReleaseGil());
}

}  // namespace mdlshape
