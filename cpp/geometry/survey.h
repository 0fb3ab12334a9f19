// Measurements of whole sets of outlines: those that input is checked by, and marks from positions and back.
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

// From (outlines, n) positions to (outlines, 2 n) coordinates, x and y in turn.
RowMatrix points_at(const OutlineSet& outlines, const Eigen::Ref<const RowMatrix>& positions,
                    const Work& work);

// The reverse, for the nearest points on the outlines. NaN stays NaN.
RowMatrix positions_of(const OutlineSet& outlines, const Eigen::Ref<const RowMatrix>& points,
                       const Work& work);

// From (outlines, n) indices of vertices, which may be NaN, to their positions. The index after a closed
// outline's last vertex is its first again, at position 1.
RowMatrix vertex_positions(const OutlineSet& outlines, const Eigen::Ref<const RowMatrix>& indices);

}  // namespace mdlshape
