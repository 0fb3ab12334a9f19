// Gaussian smoothing and interpolation of evenly spaced values along an outline.
#pragma once

#include <algorithm>
#include <cmath>

#include "support/types.h"

namespace mdlshape {

// How values go on past their ends. Periodic values end where they began, or a constant step further on.
enum class Beyond { kPeriodic, kStraight, kMirrored };

// The values, with `extra` more at each end.
Eigen::ArrayXd extended(const Eigen::ArrayXd& values, Index extra, Beyond beyond);

// `sigma` is in steps, and under a third of their number. With kStraight the two end values stay as they are.
Eigen::ArrayXd smoothed(const Eigen::ArrayXd& values, double sigma, Beyond beyond);

// The value at t, where the values are spread over [0, 1]. Outside that it goes on in a straight line.
inline double value_at(const VectorView& values, double t) {
  const Index steps = values.size() - 1, i = std::clamp<Index>(Index(t * double(steps)), 0, steps - 1);
  return values[i] + (t * double(steps) - double(i)) * (values[i + 1] - values[i]);
}

// The inverse of value_at, for values that rise.
inline double place_of(const VectorView& values, double value) {
  const Index steps = values.size() - 1;
  const Index i = std::upper_bound(values.data() + 1, values.data() + steps, value) - values.data() - 1;
  return (double(i) + (value - values[i]) / (values[i + 1] - values[i])) / double(steps);
}

// The same two, for values that rise by 1 and then go round again.
inline double cyclic_value_at(const VectorView& values, double t) {
  return std::floor(t) + value_at(values, t - std::floor(t));
}

inline double cyclic_place_of(const VectorView& values, double value) {
  const double turns = std::floor(value - values[0]);
  return turns + place_of(values, value - turns);
}

}  // namespace mdlshape
