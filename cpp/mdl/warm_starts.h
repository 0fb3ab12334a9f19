// Where the knots ended on one curve of the specimens that were optimised jointly, so that a new specimen can
// start where the most similar one ended.
//
// The joint search tightens its model gradually, and so gets past local minima that would trap a specimen
// fitted alone to the finished model. Models are shared, so a curve is known here only by a sketch: a few
// random projections of its shape, which keep distances roughly but are too few to give the curve back.
#pragma once

#include "start/curve_match.h"

namespace mdlshape {

struct WarmStarts {
  static constexpr Index kSketchRows = 8;

  // A column for each specimen. Both are taken along its match's path with the stretching left out.
  Eigen::MatrixXf sketches;
  Matrix knots;  // as fractions of that path

  void set(Index i, Contour& contour, const CurveMatch& match, const CurveTemplate& pattern,
           VectorView own_knots);

  struct Nearest {
    Vector knots;  // carried to the contour
    bool same;     // whether the contour is that very curve, taken the same way
  };

  Nearest nearest(Contour& contour, const CurveMatch& match, const CurveTemplate& pattern) const;
};

// Of shapes that have kMatchSteps / 2 points each, a column each.
Eigen::MatrixXf shape_sketches(const Eigen::MatrixXf& shapes);

}  // namespace mdlshape
