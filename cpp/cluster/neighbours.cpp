#include "cluster/neighbours.h"

#include <algorithm>
#include <numeric>
#include <vector>

namespace mdlshape {
namespace {

class DistanceScan : public NeighbourSearch {
 public:
  DistanceScan(const SampleTable& samples, const RowsView& members)
      : samples_(samples), members_(members), visible_(members.size(), true) {}

  void set_visible(Index member, bool visible) override { visible_[member] = visible; }

  void improve(Index member, double near_enough, Neighbour& best) const override {
    const auto distances = samples_.table.row(members_[member]);
    for (Index other = 0; other < members_.size(); ++other) {
      const double square = distances[members_[other]] * distances[members_[other]];
      if (square > best.squared_distance || !visible_[other]) continue;
      best = {other, square};
      if (square <= near_enough) return;
    }
  }

 private:
  const SampleTable& samples_;
  const RowsView& members_;
  std::vector<char> visible_;
};

// A complete binary tree: the children of node i are 2i and 2i + 1, and each leaf owns a run of slots.
class KdTree : public NeighbourSearch {
 public:
  KdTree(const SampleTable& samples, const RowsView& members)
      : member_in_(members.size()), slot_of_(members.size()), leaf_of_(members.size()) {
    while (first_leaf_ * kLeafSize < members.size()) first_leaf_ *= 2;
    const Index dimensions = samples.table.cols();
    points_.resize(members.size(), dimensions);
    low_.resize(2 * first_leaf_, dimensions);
    high_.resize(2 * first_leaf_, dimensions);
    nodes_.resize(2 * first_leaf_);
    visible_.assign(members.size(), true);
    std::iota(member_in_.begin(), member_in_.end(), 0);
    build(samples, members, 1, 0, members.size());
  }

  void set_visible(Index member, bool visible) override {
    visible_[slot_of_[member]] = visible;
    // An ancestor changes only when its child has just been emptied, or has just stopped being empty.
    for (Index node = leaf_of_[member]; node > 0; node /= 2) {
      if (visible ? nodes_[node].visible_children++ > 0 : --nodes_[node].visible_children > 0) return;
    }
  }

  void improve(Index member, double near_enough, Neighbour& best) const override {
    search(1, slot_of_[member], near_enough, best);
  }

 private:
  static constexpr Index kLeafSize = 32;

  struct Node {
    Index begin, end, axis;
    double split;
    Index visible_children;  // nodes or, in a leaf, members
  };

  void build(const SampleTable& samples, const RowsView& members, Index node, Index begin, Index end) {
    const auto point = [&](Index member) { return samples.table.row(members[member]); };
    low_.row(node) = high_.row(node) = point(member_in_[begin]);
    for (Index slot = begin; slot < end; ++slot) {
      low_.row(node) = low_.row(node).cwiseMin(point(member_in_[slot]));
      high_.row(node) = high_.row(node).cwiseMax(point(member_in_[slot]));
    }
    if (node >= first_leaf_) {
      nodes_[node] = {begin, end, 0, 0, end - begin};
      for (Index slot = begin; slot < end; ++slot) {
        points_.row(slot) = point(member_in_[slot]);
        slot_of_[member_in_[slot]] = slot;
        leaf_of_[member_in_[slot]] = node;
      }
      return;
    }
    Index axis;
    (high_.row(node) - low_.row(node)).maxCoeff(&axis);
    const Index middle = (begin + end) / 2;
    const auto slots = member_in_.begin();
    std::nth_element(slots + begin, slots + middle, slots + end,
                     [&](Index a, Index b) { return point(a)[axis] < point(b)[axis]; });
    nodes_[node] = {begin, end, axis, point(member_in_[middle])[axis], 2};
    build(samples, members, 2 * node, begin, middle);
    build(samples, members, 2 * node + 1, middle, end);
  }

  // Returns whether a member that is near enough has been found.
  bool search(Index node, Index from, double near_enough, Neighbour& best) const {
    const Node& here = nodes_[node];
    if (here.visible_children == 0) return false;
    const auto query = points_.row(from);
    const double to_box = (query.cwiseMax(low_.row(node)).cwiseMin(high_.row(node)) - query).squaredNorm();
    if (to_box > best.squared_distance) return false;
    if (node < first_leaf_) {
      const Index nearer = 2 * node + (query[here.axis] >= here.split);
      return search(nearer, from, near_enough, best) || search(nearer ^ 1, from, near_enough, best);
    }
    for (Index slot = here.begin; slot < here.end; ++slot) {
      if (!visible_[slot]) continue;
      const double square = (points_.row(slot) - query).squaredNorm();
      if (square > best.squared_distance) continue;
      best = {member_in_[slot], square};
      if (square <= near_enough) return true;
    }
    return false;
  }

  Index first_leaf_ = 1;
  std::vector<Index> member_in_, slot_of_, leaf_of_;
  RowMatrix points_, low_, high_;
  std::vector<Node> nodes_;
  std::vector<char> visible_;
};

}  // namespace

std::unique_ptr<NeighbourSearch> make_neighbour_search(const SampleTable& samples, const RowsView& members) {
  samples.check(members);
  require(members.size() > 0, "there are no samples to search among");
  if (samples.holds_distances) return std::make_unique<DistanceScan>(samples, members);
  return std::make_unique<KdTree>(samples, members);
}

}  // namespace mdlshape
