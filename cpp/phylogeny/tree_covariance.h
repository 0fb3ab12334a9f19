// The covariance C of a tree's tips under Brownian motion, in which an entry is the length of the path from
// the root that two tips share. C is never formed. Each product is a pass or two over the nodes, by
// independent contrasts (Felsenstein 1985), so its time is linear in the tips.
#pragma once

#include <vector>

#include "support/work.h"

namespace mdlshape {

class TreeCovariance {
 public:
  using Values = Eigen::Ref<const RowMatrix>;  // (tips, columns)
  using Orders = Eigen::Ref<const Eigen::Matrix<int64_t, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>>;

  // Node 0 is the root, and a parent precedes its child. `lengths` are of the branch that leads to each node.
  // `tips` has the node of each row of the values, and those are all the nodes that have no child.
  TreeCovariance(std::vector<Index> parents, Vector lengths, std::vector<Index> tips);

  // The sum over k of weights[k] (C + shifts[k] I)^-1 values. None of those matrices may be singular.
  RowMatrix solve(Values values, VectorView shifts, VectorView weights, const Work& work) const;

  // (nodes, columns): the values, weighted by the path that each tip shares with a node. The rows of the
  // tips are C values.
  RowMatrix shared_sums(Values values) const;

  // (orders, 2), summed over the columns: the squares of the standardised contrasts, and the square of the
  // root's most likely value. A row of `orders` has the tip that each row of the values is moved to.
  RowMatrix permuted_squares(Values values, Orders orders, const Work& work) const;

 private:
  std::vector<Index> parents_;
  Vector lengths_;
  std::vector<Index> tips_;
};

}  // namespace mdlshape
