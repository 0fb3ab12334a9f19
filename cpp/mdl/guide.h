// What is learned from a set of outlines, and how any one outline is given its marks by that alone.
//
// The same routine serves new outlines, outliers, and sets too large to optimise jointly.
#pragma once

#include "geometry/outline_set.h"
#include "mdl/examples.h"
#include "mdl/gradient_search.h"
#include "start/start_search.h"

namespace mdlshape {

struct Guide {
  MatchRules rules;
  Index n_marks;
  Weights weights;
  Index arcs = 0;          // between the nodes
  bool clockwise = false;  // how closed outlines with given starts are taken
  bool reversed = false;   // whether the marks are numbered against the template
  StartGuide starts = {};
  Summary summary = {};
  Examples examples = {};
  Vector places = {};                   // of the knots along the template
  Eigen::VectorXi landmark_knots = {};  // one for each landmark

  // The nodes over the samples that the cost is taken at, whatever the number of marks.
  Hierarchy hierarchy() const;
  static Index stride();

  // The marks that the landmarks are at.
  Eigen::VectorXi landmark_marks() const;

  // Refuses a guide whose parts do not fit together, as from a damaged file.
  void check() const;
};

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
  RowMatrix positions;  // (outlines, marks), on the outlines as given
  Eigen::VectorXi flags;
};

// `landmarks` is (outlines, landmarks) of positions, with NaN where unknown. Outlines whose landmarks lie in
// another order than the guide's are flagged kIsDisordered.
Placement place_marks(const OutlineSet& outlines, const RowMatrix& landmarks, const Guide& guide,
                      const Work& work);

// The steps of place_marks, which learning shares.

Subject make_subject(const Polyline& outline, Vector landmarks, const Guide& guide);

struct Fit {
  int way = 0;
  Vector knots;
  int flags = 0;
  size_t candidate = 0;  // the one it began from
};

int flags_of(const Verdict& verdict);

// The knots at these places along a path, kept on the outline.
Vector knots_along(const Vector& path, const Vector& places, Ends ends);
Vector first_knots(const Start& start, const Guide& guide);

// Fits outlines one by one to a guide that must outlive it.
class Fitter {
 public:
  explicit Fitter(const Guide& guide);

  // The best of the candidates by the full cost.
  Fit fit(Subject& subject, const Verdict& verdict);

 private:
  // Returns the cost, which is infinite if the subject's landmarks do not allow this start.
  double fit_from(Subject& subject, const Start& start, Matrix& knots);

  const Guide& guide_;
  const Work alone_;
  Cost cost_;
};

void record(Subject& subject, const Fit& fit, const Guide& guide, Index i, Placement& placement);

}  // namespace mdlshape
