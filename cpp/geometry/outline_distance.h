// Distances between curves, which do not depend on which of their points correspond.
//
// Each is a fraction of the true outline's radius: the root mean square distance of its points from their
// centre. `positions` has a row for each outline, with its marks in order as fractions of its length. They
// may rise or fall. On an open outline, only the stretch from the first mark to the last counts.
#pragma once

#include "geometry/outline_set.h"
#include "support/work.h"

namespace mdlshape {

using PositionsView = Eigen::Ref<const RowMatrix>;

// (outlines, 2): the mean and the greatest distance from an outline to the chords between its marks.
RowMatrix missed_by_marks(const OutlineSet& outlines, const PositionsView& positions,
                          const Work& work = Work());

// (outlines * count, 2): evenly spaced points along the marked stretch of each outline.
Points marked_stretches(const OutlineSet& outlines, const PositionsView& positions, Index count);

// For each of `shapes`, the mean distance between it and an outline, averaged over both directions. That is
// the nearest outline or, if `paired`, outline i modulo their number for shape i. Single precision is used,
// so all should be centred near the origin.
Vector distances_to_outlines(const OutlineSet& shapes, const OutlineSet& outlines, bool paired,
                             const Work& work = Work());

}  // namespace mdlshape
