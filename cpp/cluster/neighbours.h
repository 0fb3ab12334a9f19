// Nearest-neighbour search among some of the samples, any of which can be hidden for a while.
#pragma once

#include <memory>

#include "cluster/samples.h"

namespace mdlshape {

struct Neighbour {
  Index member;  // -1 if there is none
  double squared_distance;
};

// Members are numbered by their place in the `members` that the search was made with. All start visible.
class NeighbourSearch {
 public:
  virtual ~NeighbourSearch() = default;

  // The member must not be in that state already.
  virtual void set_visible(Index member, bool visible) = 0;

  // Replaces `best` with the visible member nearest to `member`, if that is no further away. The search
  // ends early once the squared distance is at most `near_enough`.
  virtual void improve(Index member, double near_enough, Neighbour& best) const = 0;
};

// A k-d tree for coordinates, and a scan for distances. The arguments must outlive the result.
std::unique_ptr<NeighbourSearch> make_neighbour_search(const SampleTable& samples, const RowsView& members);

}  // namespace mdlshape
