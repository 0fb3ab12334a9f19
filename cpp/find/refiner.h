// The last step of a fit. The cascade's stages each look at one resolution. Here a regression for each mark
// sees several at once, and the whole shape, and so corrects what the stages tend to get wrong.
#pragma once

#include "find/patches.h"

namespace mdlshape::find {

// (marks, cells (kFeatures - 1)): the patches at each mark whose cells are `cells` times `step`.
Plane describe_marks(const Pyramid& image, const Shape& shape, Complex step, const Vector& cells);

class Refiner {
 public:
  // A mark's correction, in the frame of the mean shape, is the sum of two terms, in x and then in y:
  // filters: (2 marks, cells (kFeatures - 1)), times its row of `describe_marks`;
  // of_shape: (2 marks, 2 marks + 2), times the shape's departure from the mean, its angle, and a 1.
  // The angle counts since a landmark may be the lowest point of a curve. It is measured from the first of
  // `angles`, and goes no further from that than the second.
  Refiner(Shape mean, Vector cells, Plane filters, Eigen::MatrixXf of_shape, Eigen::Vector2d angles);

  Shape refined(const Pyramid& image, const Shape& shape) const;

 private:
  Shape mean_;
  Vector cells_;
  Plane filters_;
  Eigen::MatrixXf of_shape_;
  double usual_angle_, widest_angle_;
};

}  // namespace mdlshape::find
