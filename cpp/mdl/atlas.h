// The atlas: all that is learned from a set of specimens, by which any other is given corresponding marks. It
// holds only sums over the set, and nothing for any one specimen.
#pragma once

#include "mdl/cost.h"
#include "start/start_search.h"

namespace mdlshape {

struct CurveAtlas {
  Ends ends = Ends::kClosed;
  Index steps = 0;  // between its marks. Their number does not change the correspondence
  // The knots cut it into `arcs`. The cost is taken at `samples`, and the description length at every
  // `stride`-th.
  Index arcs = 0, samples = 0, stride = 0;
  bool clockwise = false;  // how it is taken if it is closed and its start is given
  bool reversed = false;   // whether the marks are numbered against the template
  Vector places = {};      // of the knots along the template
  Eigen::VectorXi landmark_knots = {};

  bool closed() const { return ends == Ends::kClosed; }
  Index mark_count() const { return points_along(steps, closed()); }

  // The fraction of the way along the knots of each mark: even, but for those that lie on landmarks.
  Vector mark_places() const;

  // The marks that the landmarks are at.
  Eigen::VectorXi landmark_marks() const;
};

struct Atlas {
  MatchRules rules;
  Weights weights;
  // If not, the marks stay where a specimen's match to the template puts them, and there are no statistics.
  bool slides_by_mdl = true;
  std::vector<CurveAtlas> curves = {};
  StartModel starts = {};
  Statistics statistics = {};
  double highest_cost = 0;  // of a specimen that it was learned from, fitted alone
  // The gain, in nats for each curve, at which a specimen's search stops. A quarter of this lowers the error
  // against landmarks by under 1%, for a quarter more time.
  double fit_tolerance = 1;

  Index loose_points() const { return starts.reference.points.size(); }
  Layout layout() const;

  // The marks that are knots, as the published method numbers them. There are none unless the specimens are
  // one curve whose steps are a power of two.
  std::vector<Index> nodes() const;

  // Without the curvature term, which cannot draw a corner from far and may hold on to the wrong one.
  Weights rough_weights() const;

  // Refuses an atlas whose parts do not fit together, as from a damaged file.
  void check() const;
};

}  // namespace mdlshape
