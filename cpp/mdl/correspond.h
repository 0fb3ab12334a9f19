// Finds corresponding marks (semilandmarks) on a set of specimens by minimum description length. A specimen
// has curves and loose landmarks, with any starts, directions and pose.
//
// The specimens are registered to their mean (start/), and the gradient search then minimises the whole cost
// (cost.h) over smooth copies of their curves. Outliers take no part in that. All that is kept of it is the
// atlas, to which every specimen is then fitted by itself.
#pragma once

#include "mdl/newton_search.h"
#include "mdl/placement.h"

namespace mdlshape {

struct CorrespondOptions {
  MatchRules rules;
  std::vector<Index> steps;  // between the marks of each curve. An open curve has one mark more
  double sigma_cut, curvature, elastic;
  int passes;
  bool slides_by_mdl = true;  // as in the atlas
};

struct Correspondence {
  Atlas atlas;
  Placement placement = {};
  SearchSummary summary = {};
};

// Time is linear in the specimens, but past a thousand curves or so it is quicker, and as good, to learn from
// a sample and place_marks on the rest.
Correspondence correspond(const SpecimenSet& set, const Annotations& annotations,
                          const CorrespondOptions& options, const Work& work);

}  // namespace mdlshape
