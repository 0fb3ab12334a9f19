#include "geometry/smoothing.h"

namespace mdlshape {

Eigen::ArrayXd extended(const Eigen::ArrayXd& values, Index extra, Beyond beyond) {
  const Index last = values.size() - 1;
  Eigen::ArrayXd result(values.size() + 2 * extra);
  result.segment(extra, values.size()) = values;
  for (Index i = 1; i <= extra; ++i) {
    double before = values[i], after = values[last - i];
    if (beyond == Beyond::kPeriodic) {
      before = values[last - i] - (values[last] - values[0]);
      after = values[i] + (values[last] - values[0]);
    } else if (beyond == Beyond::kStraight) {
      before = 2 * values[0] - before;
      after = 2 * values[last] - after;
    }
    result[extra - i] = before;
    result[extra + last + i] = after;
  }
  return result;
}

Eigen::ArrayXd smoothed(const Eigen::ArrayXd& values, double sigma, Beyond beyond) {
  const Index reach = Index(3 * sigma), n = values.size();
  const Eigen::ArrayXd longer = extended(values, reach, beyond);
  Eigen::ArrayXd sum = values;
  double total = 1;
  for (Index i = 1; i <= reach; ++i) {
    const double weight = std::exp(-double(i * i) / (2 * sigma * sigma));
    sum += weight * (longer.segment(reach - i, n) + longer.segment(reach + i, n));
    total += 2 * weight;
  }
  return sum * (1 / total);
}

}  // namespace mdlshape
