// Measurements of whole sets of outlines, by which input is checked and put in order.
#pragma once

#include "geometry/outline_set.h"
#include "support/work.h"

namespace mdlshape {

enum SurveyColumn {
  kLength,       // without a closing edge
  kDiameter,     // twice the farthest that a vertex lies from their mean
  kEndGap,       // from the last vertex to the first
  kLongestEdge,  // without a closing edge
  kEnclosure,    // the area, closed by a chord, over the length squared: 0 for a line, 0.08 for a circle
  kTangle,  // the share of pairs of edges that cross, among some spread over the outline; 0 if only one pair
  kSurveyColumns
};

// (outlines, kSurveyColumns). An outline may have no length.
RowMatrix survey(const OutlineSet& outlines, const Work& work);

// A number for each outline that looks random but depends on its shape alone. Sorting by it puts a set in an
// order, and picks a sample, that do not depend on the order it came in.
Offsets shape_hashes(const OutlineSet& outlines, const Work& work);

}  // namespace mdlshape
