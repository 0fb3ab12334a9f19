// What became of the outlines that were optimised jointly, so that a new one can start where its nearest
// ended.
//
// The joint search tightens its model gradually, and so gets past local minima that would trap an outline
// fitted alone to the finished model.
#pragma once

#include "start/candidates.h"

namespace mdlshape {

struct Examples {
  // A column for each example. Both are taken along its start's path with the stretching left out.
  Eigen::MatrixXf shapes;  // fitted to the template
  Matrix knots;            // as fractions of that path

  static constexpr Index kShapeRows = kMatchSteps;  // every other point, as x and y

  void set(Index i, Subject& subject, const Start& start, const Template& pattern, const Vector& own_knots);

  struct Nearest {
    Vector knots;  // the example's, carried to the subject
    bool same;     // whether the subject is that example, taken the same way
  };

  Nearest nearest(Subject& subject, const Start& start, const Template& pattern) const;
};

}  // namespace mdlshape
