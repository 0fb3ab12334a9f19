// The centre and spread of a few numbers.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "support/types.h"

namespace mdlshape {

struct Spread {
  double centre, deviation;
};

// Both need at least one value.
inline Spread mean_spread(const std::vector<double>& values) {
  // A copy is aligned. Over a map, the order of Eigen's sum would depend on where the values lie in memory.
  const Eigen::ArrayXd all = Eigen::ArrayXd::Map(values.data(), Index(values.size()));
  return {all.mean(), std::sqrt((all - all.mean()).square().mean())};
}

inline Spread median_spread(std::vector<double> values) {
  const auto middle = values.begin() + (values.size() - 1) / 2;
  std::nth_element(values.begin(), middle, values.end());
  const double median = *middle;
  for (double& value : values) value = std::abs(value - median);
  std::nth_element(values.begin(), middle, values.end());
  return {median, 1.4826 * *middle};
}

}  // namespace mdlshape
