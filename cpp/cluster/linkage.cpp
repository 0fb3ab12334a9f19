#include "cluster/linkage.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "cluster/neighbours.h"

namespace mdlshape {
namespace {

// Disjoint sets of members. A cluster is named after one member, which leads a list of the rest.
class Clusters {
 public:
  explicit Clusters(Index count) : owner_(count), next_(count, -1), size_(count, 1), of_size_(count + 1) {
    for (Index member = 0; member < count; ++member) owner_[member] = member;
    of_size_[1] = owner_;
  }

  // The smallest cluster that has not been handed out at its present size, or -1.
  Index take_smallest() {
    for (; least_ < Index(of_size_.size()); ++least_) {
      for (auto& waiting = of_size_[least_]; !waiting.empty();) {
        const Index cluster = waiting.back();
        waiting.pop_back();
        if (size_[cluster] == least_) return cluster;
      }
    }
    return -1;
  }

  template <class Visit>
  void for_members(Index cluster, Visit visit) const {
    for (Index member = cluster; member >= 0; member = next_[member]) visit(member);
  }

  void join(Index cluster, Index member_of_other) {
    const Index other = owner_[member_of_other];
    Index last = cluster;
    for_members(cluster, [&](Index member) { owner_[last = member] = other; });
    next_[last] = next_[other];
    next_[other] = cluster;
    size_[other] += size_[cluster];
    size_[cluster] = 0;
    of_size_[size_[other]].push_back(other);
  }

  Index owner(Index member) const { return owner_[member]; }
  Index size(Index cluster) const { return size_[cluster]; }

 private:
  std::vector<Index> owner_, next_, size_;
  std::vector<std::vector<Index>> of_size_;
  Index least_ = 1;
};

Clusters link_subset(const SampleTable& samples, const RowsView& members, const VectorView& reach,
                     double slack) {
  const auto search = make_neighbour_search(samples, members);
  double least_reach = reach[members[0]];
  for (const Index row : members) least_reach = std::min(least_reach, reach[row]);
  const double near_enough = least_reach * least_reach;

  Clusters clusters(members.size());
  for (Index cluster; (cluster = clusters.take_smallest()) >= 0;) {
    double excess = 0;
    clusters.for_members(cluster, [&](Index member) {
      search->set_visible(member, false);
      excess += reach[members[member]] - least_reach;
    });
    const double size = double(clusters.size(cluster));
    const double own_reach = (least_reach + excess / size) * (1 + slack / std::sqrt(size));
    Neighbour nearest{-1, own_reach * own_reach};
    clusters.for_members(cluster, [&](Index member) {
      if (nearest.member < 0 || nearest.squared_distance > near_enough) {
        search->improve(member, near_enough, nearest);
      }
    });
    // A complete cluster stays hidden.
    if (nearest.member < 0) continue;
    clusters.for_members(cluster, [&](Index member) { search->set_visible(member, true); });
    clusters.join(cluster, nearest.member);
  }
  return clusters;
}

}  // namespace

Rows link_until_gaps(const SampleTable& samples, const RowsView& members, const RowsView& offsets,
                     const VectorView& reach, double slack, const Work& work) {
  samples.check(members);
  require(reach.size() == samples.size() && (reach.array() >= 0).all(), "each sample needs a reach");
  const Index subsets = offsets.size() - 1;
  require(subsets >= 0 && offsets[0] == 0 && offsets[subsets] == members.size() &&
              (offsets.tail(subsets).array() > offsets.head(subsets).array()).all(),
          "the offsets must rise from 0 to the number of members");

  Rows leaders(members.size());
  work.for_blocks(subsets, 1, [&](Index subset, Index) {
    const Index begin = offsets[subset], count = offsets[subset + 1] - begin;
    const Clusters clusters = link_subset(samples, members.segment(begin, count), reach, slack);
    std::vector<Index> first(count, -1);
    for (Index member = 0; member < count; ++member) {
      Index& leader = first[clusters.owner(member)];
      if (leader < 0) leader = begin + member;
      leaders[begin + member] = leader;
    }
  });
  return leaders;
}

}  // namespace mdlshape
