#include "mdl/feature_term.h"

#include "geometry/profile.h"
#include "geometry/smoothing.h"

namespace mdlshape {
namespace {

// Each variance is blended with their mean, so that no one sample can be made to agree at any price.
constexpr float kPooling = 0.3f;

template <class Features, class Array = typename Features::Array>
Array reliability_of(const CurveSamples& samples, Index features) {
  const float count = float(samples.count());
  Array sum = Array::Zero(samples.positions.rows(), features), squares = sum;
  for (const CurveSample& curve : samples.curves) {
    sum += curve.*Features::kSlopes;
    squares += (curve.*Features::kSlopes).square();
  }
  const auto nearby = [&](const Eigen::ArrayXf& values) {
    return smoothed(values, Features::kReliabilitySmoothing * float(values.size()), Boundary::kMirrored);
  };
  Array shares = sum;
  for (Index f = 0; f < features; ++f)
    shares.col(f) = nearby(sum.col(f).square()) / (nearby(squares.col(f)) + 1e-9f);
  if constexpr (std::is_same_v<Features, CurvatureFeatures>) {
    return shares / count + 1e-6f;
  } else {
    // Most of an image is no anatomy. So subtract the share that chance gives, and below take the power 1.5.
    shares = ((shares - 1) / (count - 1)).max(0.f);
    // A band has about as many independent values as it has ups and downs, however finely it is sampled.
    Eigen::ArrayXf contrasts = Eigen::ArrayXf::Constant(features, 1e-9f);
    for (const CurveSample& curve : samples.curves)
      contrasts += curve.profile.square().colwise().sum().transpose();
    Eigen::ArrayXf values = (squares.colwise().sum().transpose() / contrasts).sqrt() / float(kPi);
    for (Index f = 0; f < features; ++f) {
      if (reaches_far(f)) values[f] = 0;
    }
    // The term is a mean over the bands, but colour is to add to brightness and not to dilute it.
    return (shares * shares.sqrt()).rowwise() * values.transpose() * float(features / kProfileBands) + 1e-6f;
  }
}

}  // namespace

template <class Features>
double FeatureTerm<Features>::fit(const CurveSamples& samples, double weight) {
  const float count = float(samples.count());
  mean.setZero(samples.positions.rows(), (samples.curves[0].*Features::kValues).cols());
  if (reliability.size() == 0) reliability = reliability_of<Features>(samples, mean.cols());
  for (const CurveSample& curve : samples.curves) mean += curve.*Features::kValues;
  mean /= count;
  Array variances = Array::Zero(mean.rows(), mean.cols());
  for (const CurveSample& curve : samples.curves) variances += (curve.*Features::kValues - mean).square();

  slopes.resizeLike(mean);
  weight /= double(reliability.size());
  for (Index f = 0; f < mean.cols(); ++f) {
    const Eigen::ArrayXf pool = kPooling * reliability.col(f) / reliability.col(f).sum();
    auto variance = variances.col(f), slope = slopes.col(f);
    variance = ((1 - kPooling) * variance + (pool * variance).sum()) / count + Features::kFloor;
    slope = float(weight) * reliability.col(f) / variance;
    slope = (1 - kPooling) * slope + pool * slope.sum();
  }
  return weight * (reliability * (variances / Features::kFloor).log()).sum();
}

template <class Features>
double FeatureTerm<Features>::evaluate(const CurveSamples& samples, Index i, FloatsRef gradient) const {
  const CurveSample& curve = samples.curves[i];
  const Array &values = curve.*Features::kValues, &changes = curve.*Features::kSlopes;
  const Index last = mean.rows() - 1;  // the others come in whole packets
  Packet costs = Packet::Zero();
  for (Index f = 0; f < mean.cols(); ++f) {
    const float *own = &values(0, f), *usual = &mean(0, f), *weights = &slopes(0, f),
                *change = &changes(0, f);
    float* by_position = gradient.data();
    for (Index k = 0; k < last; k += kPacket) {
      const Packet miss = Packet::Map(own + k) - Packet::Map(usual + k),
                   weighted = Packet::Map(weights + k) * miss;
      Packet::Map(by_position + k) += 2 * weighted * Packet::Map(change + k);
      costs += weighted * miss;
    }
  }
  const auto miss = values.row(last) - mean.row(last);
  gradient[last] += 2 * (slopes.row(last) * miss * changes.row(last)).sum();
  return costs.sum() + (slopes.row(last) * miss.square()).sum();
}

template <class Features>
void FeatureTerm<Features>::add_hessian(const CurveSamples& samples, Index i, CurveHessian& hessian) const {
  for (Index f = 0; f < mean.cols(); ++f)
    hessian.diagonal += 2 * slopes.col(f) * (samples.curves[i].*Features::kSlopes).col(f).square();
}

template struct FeatureTerm<CurvatureFeatures>;
template struct FeatureTerm<ImageFeatures>;

}  // namespace mdlshape
