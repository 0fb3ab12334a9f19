// An approximate inverse of the cost's second derivative: one Gauss-Newton block for each outline, joined by
// the node cost through the Woodbury identity. Building and applying it are linear in the outlines.
#pragma once

#include "mdl/cost.h"

namespace mdlshape {

class Preconditioner {
 public:
  // At the knots where the cost was last evaluated. `movable` is (knots, outlines), of ones and zeros.
  void build(const Cost& cost, const Matrix& knots, const Matrix& movable);

  // Turns a gradient, (knots, outlines), into the step against it.
  void apply(const Cost& cost, Matrix& gradient);

 private:
  void apply_blocks(Matrix& gradient);

  Matrix knots_;
  std::vector<Matrix> inverses_;
  Matrix coupling_;  // (nodes, nodes): the inverse of Woodbury's inner matrix
  std::vector<Cost::Scratch> scratch_;
  Vector column_;
};

}  // namespace mdlshape
