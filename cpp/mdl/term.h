// The contract of a term of the cost, and the arrays that the terms share.
//
// A term depends on a set of outlines only through a summary: a few sums over the set. Each term has
//   learn(samples, ...)    which brings the summary up to date and returns the term;
//   pull(samples, i, ...)  which returns outline i's cost with the summary held still, and adds its gradient
//   by
//                          the positions. That is also the gradient of the term, times the count of outlines;
//   stiffen(samples, i, ...)  which adds the Gauss-Newton approximation of that cost's second derivative.
// So the same code optimises a set jointly and fits one new outline to a finished model.
#pragma once

#include <vector>

#include "geometry/curve.h"

namespace mdlshape {

// Outlines to a thread at a time, where each takes a few microseconds.
inline constexpr Index kOutlinesPerBlock = 64;

// Every outline of a set, sampled at n + 1 positions from its first mark to its last, or round to its first.
struct Samples {
  Index stride = 1;  // every so many samples is a mark
  Matrix positions;  // (n + 1, outlines)
  std::vector<CurveSample> curves;
  Matrix shapes;      // (2 marks, outlines): the marks, centred and of unit norm
  Vector sizes;       // the norms that they had
  Matrix velocities;  // (2 n, outlines): the edges, each over the root of its length, of unit norm together
  Matrix lengths;     // (n, outlines): of the edges

  Index count() const { return positions.cols(); }
};

// A second derivative by one outline's positions: a tridiagonal matrix, less soft' soft at the marks.
struct Stiffness {
  Eigen::ArrayXd diagonal;      // (n + 1)
  Eigen::ArrayXd off_diagonal;  // (n)
  Matrix soft;                  // (any, marks)
};

}  // namespace mdlshape
