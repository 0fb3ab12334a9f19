// Fitting a shape model to an image from coarse to fine, by cascaded regression. At each stage a linear
// regression on the patch of image at a mark tells it where to go, and the shape prior settles between them.
#pragma once

#include "find/patches.h"

namespace mdlshape::find {

struct Stage {
  Patches patches;
  // (kFeatures, 3 patches). From a patch's features they give its spring's pulls along its two axes, in
  // cells, and how well the patch matches its mark: about 1 on the object, and 0 elsewhere.
  Eigen::Matrix<float, kFeatures, Eigen::Dynamic> filters;
  Shape axes;       // (patches,): the first axis of each spring, in its patch's frame
  Shape stiffness;  // (patches,): along the two axes
};

struct Candidate {
  Shape shape;
  double support;  // the patches' mean match, less some for an unlikely shape
  // A column for each patch of each stage in turn: its match, and how hard its spring still pulled when the
  // stage ended, in deviations of that spring.
  Eigen::Matrix2Xf readings;
};

class Cascade {
 public:
  // The angles of the traced objects from the mean shape's have this mean and deviation, in radians.
  Cascade(ShapePrior prior, std::vector<Stage> stages, double angle, double angle_deviation);

  // The start's pose is evidence of the object's, or else the box is. The first `skipped` stages only look.
  Candidate fit(const Pyramid& image, const Shape& start, const std::optional<Box>& box, int skipped) const;

  // (stages,): the mean match of the patches at a shape.
  Vector matches(const Pyramid& image, const Shape& shape) const;

 private:
  ShapePrior prior_;
  std::vector<Stage> stages_;
  double angle_, angle_deviation_;
  Index patch_count_ = 0;
};

}  // namespace mdlshape::find
