// The mean specimen, to which all the specimens of a set are matched.
#pragma once

#include "geometry/ends.h"
#include "geometry/procrustes.h"
#include "start/angle_prior.h"
#include "start/specimen.h"

namespace mdlshape {

// Nats for each unit of log cost until the set has shown its own, which lies between 4 and 30.
inline constexpr double kFirstSharpness = 12;

struct CurveTemplate {
  Ends ends = Ends::kClosed;
  // Both at kMatchSteps + 1 points, or one fewer if closed.
  Contexts contexts = {};
  Vector shape = {};  // as in procrustes.h: centred and of unit norm, but turned as it lies in the template
  Complex centre = 0;
  double radius = 0;  // root mean square. Zero while it is not known where the curve lies

  Vector landmarks = {};           // their places along the curve; NaN where no specimen has them
  double landmark_spread = 0.005;  // how far from those places they lie on average
  AnglePrior twist = {};           // how far the curve turns against its specimen
  double sharpness =
      kFirstSharpness;  // the log odds between two matches, over the log of the ratio of their costs
  Matrix profile = {};  // the mean of profile_along, of unit norm. Empty unless the images agree

  bool closed() const { return ends == Ends::kClosed; }

  // The shape as it lies in the template.
  Points points() const {
    const Points centred = points_of(shape) * (radius * std::sqrt(double(shape.size()) / 2));
    return centred.rowwise() + Eigen::RowVector2d(centre.real(), centre.imag());
  }
};

struct Template {
  std::vector<CurveTemplate> curves;
  Eigen::ArrayXcd points;  // the loose landmarks; NaN while it is not known where one lies

  // Whether parts can lie differently against each other.
  bool has_layout() const { return curves.size() != 1 || points.size() > 0; }

  bool has_profiles() const {
    return std::any_of(curves.begin(), curves.end(), [](auto& curve) { return curve.profile.size() > 0; });
  }
};

}  // namespace mdlshape
