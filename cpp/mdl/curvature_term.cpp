#include "mdl/curvature_term.h"

#include "geometry/smoothing.h"

namespace mdlshape {
namespace {

// In units of a circle's curvature, squared. It keeps the logarithm finite on copies of one outline.
constexpr double kCurvatureFloor = 1e-3;
// Each variance is blended with their mean, so that no one sample can be made to agree at any price.
constexpr double kPooling = 0.3;
constexpr double kTrustSmoothing = 0.06;  // as a fraction of the length

Curvatures shared_changes(const CurveSamples& samples) {
  Curvatures sum = Curvatures::Zero(samples.positions.rows(), kCurvatureScales), squares = sum;
  for (const CurveSample& curve : samples.curves) {
    sum += curve.curvature_slope;
    squares += curve.curvature_slope.square();
  }
  const auto nearby = [&](const Eigen::ArrayXd& values) {
    return smoothed(values, kTrustSmoothing * double(values.size()), Beyond::kMirrored);
  };
  Curvatures shares = sum;
  for (Index scale = 0; scale < kCurvatureScales; ++scale) {
    shares.col(scale) = nearby(sum.col(scale).square()) / (nearby(squares.col(scale)) + 1e-9);
  }
  return shares / double(samples.count()) + 1e-6;
}

}  // namespace

double CurvatureTerm::fit(const CurveSamples& samples, double weight) {
  if (trust.size() == 0) trust = shared_changes(samples);
  const double count = double(samples.count());
  mean.setZero(trust.rows(), kCurvatureScales);
  for (const CurveSample& curve : samples.curves) mean += curve.curvature;
  mean /= count;
  Curvatures variances = Curvatures::Zero(trust.rows(), kCurvatureScales);
  for (const CurveSample& curve : samples.curves) variances += (curve.curvature - mean).square();

  slopes.resizeLike(mean);
  weight /= double(trust.size());
  for (Index scale = 0; scale < kCurvatureScales; ++scale) {
    const Eigen::ArrayXd pool = kPooling * trust.col(scale) / trust.col(scale).sum();
    auto variance = variances.col(scale), slope = slopes.col(scale);
    variance = ((1 - kPooling) * variance + (pool * variance).sum()) / count + kCurvatureFloor;
    slope = weight * trust.col(scale) / variance;
    slope = (1 - kPooling) * slope + pool * slope.sum();
  }
  return weight * (trust * (variances / kCurvatureFloor).log()).sum();
}

double CurvatureTerm::evaluate(const CurveSamples& samples, Index i, VectorRef gradient) const {
  const CurveSample& curve = samples.curves[i];
  for (Index scale = 0; scale < kCurvatureScales; ++scale) {
    gradient.array() += 2 * (slopes * (curve.curvature - mean) * curve.curvature_slope).col(scale);
  }
  return (slopes * (curve.curvature - mean).square()).sum();
}

void CurvatureTerm::add_hessian(const CurveSamples& samples, Index i, CurveHessian& hessian) const {
  for (Index scale = 0; scale < kCurvatureScales; ++scale) {
    hessian.diagonal += 2 * slopes.col(scale) * samples.curves[i].curvature_slope.col(scale).square();
  }
}

}  // namespace mdlshape
