#include "phylogeny/tree_covariance.h"

#include <algorithm>

namespace mdlshape {
namespace {

// Columns that pass over the tree together. Those of 4,000 nodes then stay in the second-level cache.
constexpr Index kWidth = 16;
constexpr Index kOrdersPerBlock = 16;

using Strip = Eigen::Array<double, kWidth, Eigen::Dynamic>;  // a column for each node or tip
using Cell = Eigen::Array<double, kWidth, 1>;

// How a node's estimate from the tips below it joins that of its parent from the children before it.
struct Merge {
  bool is_first = false;  // the parent has no estimate yet, so there is no contrast
  double share = 0;       // of the contrast, which the parent's estimate moves by
  double precision = 0;   // one over the contrast's variance. The root's is that of its estimate
};

std::vector<Merge> merges_of(const std::vector<Index>& parents, const Vector& lengths, double shift) {
  std::vector<Merge> merges(parents.size());
  std::vector<double> variances(parents.size(), shift);
  std::vector<bool> has_estimate(parents.size(), false);
  for (Index node = Index(parents.size()) - 1; node > 0; --node) {
    const Index parent = parents[node];
    const double own = variances[node] + lengths[node], sum = variances[parent] + own;
    if (has_estimate[parent]) {
      require(sum > 0, "two tips of the tree lie at one place");
      merges[node] = {false, variances[parent] / sum, 1 / sum};
      variances[parent] *= own / sum;
    } else {
      merges[node].is_first = true;
      variances[parent] = own;
      has_estimate[parent] = true;
    }
  }
  require(variances[0] > 0, "a tip of the tree lies at its root");
  merges[0].precision = 1 / variances[0];
  return merges;
}

// From the tips to the root. Calls visit(node, contrast) at each merge that has one.
template <class Visit>
void pass_up(const std::vector<Index>& parents, const std::vector<Merge>& merges, Strip& nodes, Visit visit) {
  for (Index node = nodes.cols() - 1; node > 0; --node) {
    auto parent = nodes.col(parents[node]);
    if (merges[node].is_first) {
      parent = nodes.col(node);
    } else {
      const Cell contrast = nodes.col(node) - parent;
      parent += merges[node].share * contrast;
      visit(node, contrast);
    }
  }
}

// The transpose of pass_up, for nodes that hold their contrasts and a root that holds its estimate.
void pass_down(const std::vector<Index>& parents, const std::vector<Merge>& merges, Strip& nodes) {
  for (Index node = 1; node < nodes.cols(); ++node) {
    auto parent = nodes.col(parents[node]);
    if (merges[node].is_first) {
      nodes.col(node) = parent;
    } else {
      nodes.col(node) += merges[node].share * parent;
      parent -= nodes.col(node);
    }
  }
}

// The columns from `first` on, padded with zeros.
Strip strip_of(TreeCovariance::Values values, Index first) {
  Strip strip = Strip::Zero(kWidth, values.rows());
  const Index width = std::min(kWidth, values.cols() - first);
  strip.topRows(width) = values.middleCols(first, width).transpose();
  return strip;
}

}  // namespace

TreeCovariance::TreeCovariance(std::vector<Index> parents, Vector lengths, std::vector<Index> tips)
    : parents_(std::move(parents)), lengths_(std::move(lengths)), tips_(std::move(tips)) {
  const Index count = Index(parents_.size());
  require(count >= 2 && lengths_.size() == count && lengths_.allFinite() && lengths_.minCoeff() >= 0,
          "a tree needs a length for each node, and none below zero");
  std::vector<bool> is_free(count, true);
  for (Index node = 1; node < count; ++node) {
    require(0 <= parents_[node] && parents_[node] < node, "a parent must precede its child");
    is_free[parents_[node]] = false;
  }
  for (Index tip : tips_) {
    require(0 <= tip && tip < count && is_free[tip], "each tip must be a node of its own, with no child");
    is_free[tip] = false;
  }
  require(std::count(is_free.begin(), is_free.end(), true) == 0, "every node must lead to a tip");
}

RowMatrix TreeCovariance::solve(Values values, VectorView shifts, VectorView weights,
                                const Work& work) const {
  require(values.rows() == Index(tips_.size()) && shifts.size() == weights.size(),
          "there must be a row for each tip, and a weight for each shift");
  std::vector<std::vector<Merge>> all_merges;
  for (double shift : shifts) all_merges.push_back(merges_of(parents_, lengths_, shift));
  RowMatrix result(values.rows(), values.cols());
  work.for_blocks(values.cols(), kWidth, [&](Index first, Index end) {
    const Strip given = strip_of(values, first);
    Strip nodes(kWidth, parents_.size()), sum = Strip::Zero(kWidth, given.cols());
    for (Index k = 0; k < shifts.size(); ++k) {
      const std::vector<Merge>& merges = all_merges[k];
      for (Index row = 0; row < given.cols(); ++row) nodes.col(tips_[row]) = given.col(row);
      pass_up(parents_, merges, nodes,
              [&](Index node, const Cell& contrast) { nodes.col(node) = merges[node].precision * contrast; });
      nodes.col(0) *= merges[0].precision;
      pass_down(parents_, merges, nodes);
      for (Index row = 0; row < given.cols(); ++row) sum.col(row) += weights[k] * nodes.col(tips_[row]);
    }
    result.middleCols(first, end - first) = sum.topRows(end - first).transpose();
  });
  return result;
}

RowMatrix TreeCovariance::shared_sums(Values values) const {
  require(values.rows() == Index(tips_.size()), "there must be a row for each tip");
  RowMatrix sums = RowMatrix::Zero(lengths_.size(), values.cols());
  for (Index row = 0; row < values.rows(); ++row) sums.row(tips_[row]) = values.row(row);
  for (Index node = sums.rows() - 1; node > 0; --node) sums.row(parents_[node]) += sums.row(node);
  sums.row(0).setZero();
  for (Index node = 1; node < sums.rows(); ++node)
    sums.row(node) = sums.row(parents_[node]) + lengths_[node] * sums.row(node);
  return sums;
}

RowMatrix TreeCovariance::permuted_squares(Values values, Orders orders, const Work& work) const {
  const Index count = Index(tips_.size());
  require(values.rows() == count && orders.cols() == count &&
              (orders.array() >= 0 && orders.array() < count).all(),
          "there must be a row for each tip, and a tip for each row");
  const std::vector<Merge> merges = merges_of(parents_, lengths_, 0);
  RowMatrix squares = RowMatrix::Zero(orders.rows(), 2);
  work.for_blocks(orders.rows(), kOrdersPerBlock, [&](Index begin, Index end) {
    Strip nodes = Strip::Zero(kWidth, lengths_.size());
    for (Index first = 0; first < values.cols(); first += kWidth) {
      const Strip given = strip_of(values, first);
      for (Index order = begin; order < end; ++order) {
        for (Index row = 0; row < count; ++row) nodes.col(tips_[orders(order, row)]) = given.col(row);
        Cell sum = Cell::Zero();
        pass_up(parents_, merges, nodes,
                [&](Index node, const Cell& contrast) { sum += merges[node].precision * contrast.square(); });
        squares(order, 0) += sum.sum();
        squares(order, 1) += nodes.col(0).square().sum();
      }
    }
  });
  return squares;
}

}  // namespace mdlshape
