// The marks on one curve of one specimen, which move along it and keep their order.
#pragma once

#include "geometry/polyline.h"
#include "slide/sliding.h"

namespace mdlshape {

class SlidingCurve {
 public:
  // `positions` and `held` are as in SlidingMarks. The marks are spaced evenly between those that are held.
  SlidingCurve(Polyline outline, VectorView positions, Flags held);

  Index size() const { return held_.size(); }

  // On the outline as given.
  Vector positions() const;

  // Sets the marks, and the derivatives by the distance travelled of those that are not held. These point
  // from one neighbour to the other, so that the steps of pixels do not turn them.
  void sample(Eigen::Ref<Eigen::VectorXcd> points, Eigen::Ref<Eigen::VectorXcd> tangents) const;

  // Moves each mark so far from where it was last kept, as a fraction of the length, or as nearly as their
  // order allows.
  void try_move(VectorView distances);
  void keep_move() { kept_ = travelled_; }

 private:
  // How far along a mark lies. Those of a closed curve go on round it, past the last.
  double travelled(Index mark) const;

  // Calls visit(first, last) for each run of marks between two anchors. `last` may be one turn on.
  template <class Visit>
  void for_each_stretch(Visit visit) const;

  Polyline outline_;
  Flags held_;
  bool backwards_;
  Vector travelled_;            // rising, the way that the marks run
  Vector kept_;                 // likewise, before the move that is being tried
  Vector given_;                // which held marks keep to the last bit
  std::vector<Index> anchors_;  // the held marks, or the first mark if there are none
};

}  // namespace mdlshape
