// Fits outlines one by one to a guide: new ones, outliers, and those of a set too large to optimise jointly.
#pragma once

#include "mdl/guide.h"

namespace mdlshape {

// The full cost chooses among candidates whose matches are this close. Past that the match is the better
// judge.
inline constexpr double kContestedMargin = 0.025;

struct Fit {
  size_t candidate = 0;  // the one it began from
  Vector knots;
  bool disordered = false;  // the subject's landmarks lie in another order than the guide's
};

// The knots at these places along a path, kept on the outline.
Vector knots_along(const Vector& path, const Vector& places, Ends ends);

class Fitter {
 public:
  // The guide must outlive the fitter.
  explicit Fitter(const Guide& guide);

  // One of the guide's own examples gets back the knots that it had.
  Fit fit(Subject& subject, const Candidates& candidates);

 private:
  // Returns the cost, which is infinite if the subject's landmarks do not allow this start.
  double fit_from(Subject& subject, const Start& start, const Vector& borrowed, Matrix& knots);

  const Guide& guide_;
  const Work alone_;
  Cost cost_, rough_cost_;
};

}  // namespace mdlshape
