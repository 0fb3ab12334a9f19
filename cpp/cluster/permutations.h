// The permutation distribution of the variance that groups, or a covariate, explain.
#pragma once

#include "cluster/samples.h"

namespace mdlshape {

// Sample i, which is row i of `values`, has a group (from 0 to n - 1) and a weight. The statistic is
//   the sum over groups of |the sum over the group of weight * row|^2.
// For centred values, weights of 1 / sqrt(group size) make it the sum of squares between groups, and one
// group weighted by a centred covariate of unit norm makes it the sum of squares of the regression.
//
// Entry 0 of the result is for the samples as given. In the other `permutations`, groups and weights are
// dealt to the samples at random. A seed gives the same deals on every platform.
Vector explained_by_chance(const Eigen::Ref<const RowMatrix>& values, const RowsView& groups,
                           const VectorView& weights, Index permutations, std::uint64_t seed,
                           const Work& work = Work());

}  // namespace mdlshape
