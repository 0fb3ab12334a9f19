// Our best method: corresponding marks on outlines with any start, direction and pose.
//
// Shape contexts find the starts (start/), and the gradient search then minimises the whole cost (cost.h)
// over smooth copies of the outlines. Outliers take no part in that, and are fitted to its result.
#pragma once

#include "mdl/gradient_search.h"
#include "mdl/placement.h"

namespace mdlshape {

struct CorrespondOptions {
  MatchRules rules;
  Index n_marks;
  double sigma_cut, curvature, elastic;
  int passes;
};

struct Descent {
  std::vector<double> costs;  // at the start, then after each pass
  Stop stop = Stop::kPasses;
};

struct Learned {
  Guide guide;
  Placement placement = {};
  Descent descent = {};
};

// `landmarks` is (outlines, landmarks) of positions, with NaN where unknown. Time is linear in the outlines,
// but past a thousand or so it is quicker, and as good, to learn from a sample and place_marks on the rest.
Learned correspond(const OutlineSet& outlines, const RowMatrix& landmarks, const CorrespondOptions& options,
                   const Work& work);

}  // namespace mdlshape
