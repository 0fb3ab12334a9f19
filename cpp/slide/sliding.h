// The classical ways to place semilandmarks, on curves whose starts, ends and directions are known already:
// evenly, and then slid to the least bending energy (Bookstein 1997) or the least Procrustes distance
// (Sampson et al. 1996) from a reference. Marks slide along their tangents and are put back on their curves
// at each step, and they never pass each other.
#pragma once

#include <vector>

#include "geometry/specimen_set.h"
#include "support/work.h"

namespace mdlshape {

enum class Criterion { kNone, kBending, kDistance };

using Flags = Eigen::Array<bool, Eigen::Dynamic, 1>;

// The marks of a set. Those of a specimen are each part's in turn, with the loose points among them.
struct SlidingMarks {
  std::vector<Index> counts;  // for each part
  // (specimens, marks): fractions of the way along the curves as given, which rise or fall along each. Those
  // of loose points and missing curves are not read.
  RowMatrix positions;
  // (specimens, marks): those that stay where they are. So do the ends of open curves, whatever it says.
  Eigen::Array<bool, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> held;
  Flags counted;   // (marks): false of one that is the same point as another
  Flags mirrored;  // (specimens): those whose mirror image is modelled
};

// The positions, (specimens, marks), that each specimen gets by itself. They are first spaced evenly between
// the held marks, or on a closed curve that has none from its first mark. `reference` has a point for each
// mark, and is not read for kNone.
RowMatrix slide_marks(const SpecimenSet& set, const SlidingMarks& marks, Criterion criterion,
                      PointsView reference, const Work& work);

// The reference of a set: the mean of its marks once they have slid to it, starting from `mean`.
Points learn_reference(const SpecimenSet& set, const SlidingMarks& marks, Criterion criterion, Points mean,
                       const Work& work);

}  // namespace mdlshape
