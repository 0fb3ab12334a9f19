#include "cluster/permutations.h"

#include <algorithm>
#include <numeric>
#include <random>
#include <vector>

namespace mdlshape {

Vector explained_by_chance(const Eigen::Ref<const RowMatrix>& values, const RowsView& groups,
                           const VectorView& weights, Index permutations, std::uint64_t seed,
                           const Work& work) {
  const Index count = values.rows();
  require(count > 0 && groups.size() == count && weights.size() == count,
          "each sample needs a group and a weight");
  require(groups.minCoeff() >= 0 && groups.maxCoeff() < count, "a group number is out of range");
  require(permutations >= 0, "the number of permutations cannot be negative");

  // The deals of a block share one pass over the values, which may be far larger than the cache.
  constexpr Index kBlock = 16;
  Vector explained(permutations + 1);
  work.for_blocks(explained.size(), kBlock, [&](Index begin, Index end) {
    std::mt19937_64 random(seed + std::uint64_t(begin));
    std::vector<std::vector<Index>> deals(end - begin, std::vector<Index>(count));
    for (Index d = 0; d < end - begin; ++d) {
      std::iota(deals[d].begin(), deals[d].end(), 0);
      // std::shuffle deals differently in each standard library.
      for (Index i = begin + d > 0 ? count : 0; i > 1; --i)
        std::swap(deals[d][i - 1], deals[d][random() % i]);
    }
    std::vector<RowMatrix> sums(end - begin, RowMatrix::Zero(groups.maxCoeff() + 1, values.cols()));
    for (Index i = 0; i < count; ++i) {
      for (Index d = 0; d < end - begin; ++d)
        sums[d].row(groups[deals[d][i]]) += weights[deals[d][i]] * values.row(i);
    }
    for (Index d = 0; d < end - begin; ++d) explained[begin + d] = sums[d].squaredNorm();
  });
  return explained;
}

}  // namespace mdlshape
