// What shapes are likely, and the likeliest shape given a quadratic objective at some of its marks.
#pragma once

#include <vector>

#include "support/types.h"

namespace mdlshape::find {

using Shape = Eigen::VectorXcd;

// Takes the model's coordinates to an image's: z -> centre + step z.
struct Pose {
  Complex centre, step;
};

// Half of (z - at)' H (z - at) - pull' (z - at) for a mark that is now `at`, in the model's coordinates.
// H is diagonal in the axes `along` and i `along`, in which `pull` is given too.
struct Spring {
  int mark;
  Complex along, stiffness, pull;
};

class ShapePrior {
 public:
  // mean: centred, with a root mean square radius of 1. modes: (2 marks, modes), x and y interleaved, each
  // scaled to its standard deviation, the largest first. leftover: (modes + 1,), the variance of a coordinate
  // that the first 0, 1, ... modes leave unexplained.
  ShapePrior(Shape mean, const Matrix& modes, Vector leftover, bool closed);

  const Shape& mean() const { return mean_; }
  bool closed() const { return closed_; }
  int mode_count() const { return int(basis_.rows()) - kPoseTerms; }
  Shape mode(int index) const;

  Pose pose_of(const Shape& shape) const;
  Shape placed(const Pose& pose) const { return (pose.step * mean_).array() + pose.centre; }

  // Moves the shape to the minimum of the springs' energy plus half its squared Mahalanobis distance from the
  // mean in the `expected` pose, within the first `modes` modes. Returns the modes' part of that second term.
  // `pose` is the shape's.
  double relax(Shape& shape, const Pose& pose, const Pose& expected, const std::vector<Spring>& springs,
               int modes) const;

 private:
  // A change of pose is one more kind of mode. Its deviation, in radii, is about the error of a fair start.
  static constexpr int kPoseTerms = 4;
  static constexpr float kPoseDeviation = 0.06f;

  Shape mean_;
  Eigen::MatrixXf basis_;  // (pose terms + modes, 2 marks)
  Vector leftover_;
  bool closed_;
};

}  // namespace mdlshape::find
