// Thodberg's (2003) minimum description length method, in its four modes, by his probe search or by gradient.
// Starts and directions are taken as given.
//
// Mode 1 freezes the first outline and has no node cost. Mode 2 has a fixed target. In modes 3 and 4, each
// pass begins by moving the target, and every outline's parameters with it, so that the first outline (3) or
// the mean (4) has the wanted parameters.
#pragma once

#include "geometry/outline_set.h"
#include "mdl/gradient_search.h"

namespace mdlshape {

enum class Solver { kProbe, kGradient };

struct PublishedOptions {
  int mode;
  Solver solver;
  double sigma_cut;
  Vector wanted;  // a parameter for each node
};

// All that one pass hands to the next, so that a run can be resumed bit for bit.
struct SearchState {
  Matrix parameters;  // (nodes, outlines)
  Vector target;      // of the node cost; empty at first
  Vector steps;       // of the probe solver; empty until either solver has made a pass
};

struct Run {
  SearchState state;
  std::vector<double> costs;       // at the start, then after each pass
  std::vector<Matrix> parameters;  // likewise. The last are the result
  Stop stop = Stop::kPasses;
};

Run optimise(const OutlineSet& outlines, const Hierarchy& hierarchy, const PublishedOptions& options,
             SearchState state, int passes, const Work& work);

// What a finished run needs to give marks to a new outline. It holds no outline.
struct PublishedAtlas {
  Statistics statistics;
  // (knots, starts). learn_atlas gives those of some of the run's outlines, for the caller to summarise.
  Matrix starts;
  double highest_cost;  // of those, each fitted alone
};

PublishedAtlas learn_atlas(const OutlineSet& outlines, const Hierarchy& hierarchy,
                           const PublishedOptions& options, const SearchState& state);

// The parameters, (nodes, outlines), that fit each new outline by itself. It starts from whichever of the
// atlas's starts suit it best, and from the next best for as long as it fits worse than the highest cost.
Matrix fit_published(const OutlineSet& outlines, const Hierarchy& hierarchy, const PublishedAtlas& atlas,
                     const Work& work);

}  // namespace mdlshape
