// A set of samples, known by their coordinates or by the distances between them.
#pragma once

#include <cstdint>

#include "support/work.h"

namespace mdlshape {

using Rows = Eigen::Matrix<std::int64_t, Eigen::Dynamic, 1>;
using RowsView = Eigen::Ref<const Rows>;

struct SampleTable {
  // (n, dimensions) of finite Euclidean coordinates, or (n, n) of distances.
  Eigen::Ref<const RowMatrix> table;
  bool holds_distances;

  Index size() const { return table.rows(); }

  // Throws unless the table has a valid shape and each of `rows` names a sample.
  void check(const RowsView& rows) const;
};

// For each sample, the mean of its distances to the `count` nearest of the `references` (itself among them,
// if it is one). The time is proportional to samples times references.
Vector mean_distance_to_nearest(const SampleTable& samples, const RowsView& references, Index count,
                                const Work& work = Work());

}  // namespace mdlshape
