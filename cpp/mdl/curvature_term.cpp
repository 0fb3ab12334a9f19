#include "mdl/curvature_term.h"

#include "support/knob.h"

namespace mdlshape {
namespace {

#define kCurvatureFloor KNOB(cfloor, 1e-3)
// Each variance is blended with their mean, so that no one sample can be made to agree at any price.
#define kPooling KNOB(pool, 0.8)

}  // namespace

double CurvatureTerm::learn(const Samples& samples, double weight) {
  const double count = double(samples.count());
  mean.setZero(samples.positions.rows());
  for (const CurveSample& curve : samples.curves) mean.array() += curve.curvature;
  mean /= count;
  Eigen::ArrayXd variances = Eigen::ArrayXd::Zero(mean.size());
  for (const CurveSample& curve : samples.curves) variances += (curve.curvature - mean.array()).square();
  variances = ((1 - kPooling) * variances + kPooling * variances.mean()) / count + kCurvatureFloor;
  slopes = weight / double(mean.size()) / variances;
  slopes = (1 - kPooling) * slopes.array() + kPooling * slopes.mean();
  return weight * (variances / kCurvatureFloor).log().mean();
}

double CurvatureTerm::pull(const Samples& samples, Index i, VectorRef gradient) const {
  const CurveSample& curve = samples.curves[i];
  const auto miss = curve.curvature - mean.array();
  gradient.array() += 2 * slopes.array() * miss * curve.curvature_slope;
  return (slopes.array() * miss.square()).sum();
}

void CurvatureTerm::stiffen(const Samples& samples, Index i, Stiffness& stiffness) const {
  stiffness.diagonal += KNOB(cstiff, 2) * slopes.array() * samples.curves[i].curvature_slope.square();
}

}  // namespace mdlshape
