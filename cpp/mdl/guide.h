// What is learned from a set of outlines. Any other outline can be given its marks by this alone.
#pragma once

#include "mdl/cost.h"
#include "mdl/examples.h"
#include "start/start_search.h"

namespace mdlshape {

struct Guide {
  // The cost is taken at this many samples, and the description length at every kStride-th, whatever the
  // number of marks. So that number does not change the correspondence.
  static constexpr Index kSamples = 256, kStride = 4, kModelSteps = kSamples / kStride;

  MatchRules rules;
  Index n_marks;
  Weights weights;
  Index arcs = 0;          // between the knots
  bool clockwise = false;  // how closed outlines with given starts are taken
  bool reversed = false;   // whether the marks are numbered against the template
  StartGuide starts = {};
  Summary summary = {};
  Examples examples = {};
  double highest_cost = 0;              // the highest cost of an example, fitted alone
  Vector places = {};                   // of the knots along the template
  Eigen::VectorXi landmark_knots = {};  // one for each landmark

  // Over the samples.
  Hierarchy hierarchy() const;

  // Without the curvature term, which cannot draw a corner from far and may hold on to the wrong one.
  Weights rough_weights() const;

  // The marks that the landmarks are at.
  Eigen::VectorXi landmark_marks() const;

  // Refuses a guide whose parts do not fit together, as from a damaged file.
  void check() const;
};

}  // namespace mdlshape
