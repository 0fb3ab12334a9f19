// Marks on outlines as they were given, by a guide.
#pragma once

#include "geometry/outline_set.h"
#include "mdl/fitter.h"

namespace mdlshape {

// What may be said of an outline, as bits.
enum Flag {
  kIsReversed = 1,
  kIsFlipped = 2,
  kIsMirrored = 4,
  kIsAmbiguous = 8,
  kIsOutlier = 16,
  kIsDisordered = 32
};

struct Placement {
  RowMatrix positions;  // (outlines, marks)
  Eigen::VectorXi flags;

  Placement() = default;
  Placement(Index outlines, const Guide& guide);

  void record(Index i, Subject& subject, const Verdict& verdict, const Fit& fit, const Guide& guide);
};

Subject make_subject(const Polyline& outline, Vector landmarks, const Guide& guide);

// `landmarks` is (outlines, landmarks) of positions, with NaN where unknown. Outlines whose landmarks lie in
// another order than the guide's are flagged kIsDisordered.
Placement place_marks(const OutlineSet& outlines, const RowMatrix& landmarks, const Guide& guide,
                      const Work& work);

}  // namespace mdlshape
