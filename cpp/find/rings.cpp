#include "find/rings.h"

namespace mdlshape::find {
namespace {

constexpr double kMostStretch = 2;        // of the pattern, by a turn
constexpr float kLeastDeviation = 0.02f;  // of planes whose objects have a contrast of about 1

}  // namespace

Rings::Rings(const RingPattern& pattern, const Eigen::Ref<const Plane>& stack, int height)
    : pattern_(pattern), height_(height), width_(stack.cols()) {
  const Index samples = pattern.offsets.size(), planes = height > 0 ? stack.rows() / height : 0;
  require(pattern.nearest > 0 && pattern.nearest < pattern.contrasts && pattern.contrasts <= samples &&
              pattern.planes.size() == samples && pattern.planes.minCoeff() >= 0 &&
              pattern.planes.maxCoeff() < planes && (pattern.offsets.array().abs() < 100).all(),
          "the pattern of samples does not suit the planes");
  margin_ = 1 + Index(kMostStretch * pattern.offsets.cwiseAbs().maxCoeff());
  // Neighbouring planes share the margin between them.
  padded_ = Plane::Zero(planes * (height_ + margin_) + margin_, width_ + 2 * margin_);
  for (Index plane = 0; plane < planes; ++plane)
    padded_.block(margin_ + plane * (height_ + margin_), margin_, height_, width_) =
        stack.middleRows(plane * height_, height_);
}

std::vector<Index> Rings::strides(Complex turn, bool mirrored) const {
  require(std::abs(turn) <= kMostStretch, "the pattern of samples is stretched too far");
  std::vector<Index> strides;
  for (Index i = 0; i < pattern_.offsets.size(); ++i) {
    const Complex offset = turn * (mirrored ? conj(pattern_.offsets[i]) : pattern_.offsets[i]);
    const Index down = pattern_.planes[i] * (height_ + margin_) + std::lround(offset.imag());
    strides.push_back(down * padded_.cols() + std::lround(offset.real()));
  }
  return strides;
}

void Rings::fill(Index row, Index column, const std::vector<Index>& strides, float gain,
                 float* features) const {
  const float* pixel = &padded_(margin_ + row, margin_ + column);
  const Index samples = Index(strides.size());
  for (Index i = 0; i < samples; ++i) features[i] = gain * pixel[strides[i]];
  auto contrasts = Eigen::ArrayXf::Map(features + 1, pattern_.contrasts - 1);
  contrasts -= features[0];
  const float deviation = std::sqrt(contrasts.head(pattern_.nearest).square().mean()) + kLeastDeviation;
  contrasts *= 1 / deviation;
  // Both are brought to about the range of the other features, which a network learns from fastest.
  features[samples] = std::log(deviation) + 2;
  features[samples + 1] = features[0] / (2 * deviation);
}

Plane Rings::describe(const Eigen::VectorXi& rows, const Eigen::VectorXi& columns, Complex turn,
                      bool mirrored, float gain) const {
  require(rows.size() == columns.size() && (rows.array() >= 0 && rows.array() < int(height_)).all() &&
              (columns.array() >= 0 && columns.array() < int(width_)).all(),
          "a pixel lies outside the image");
  const std::vector<Index> steps = strides(turn, mirrored);
  Plane described(rows.size(), features());
  for (Index i = 0; i < rows.size(); ++i) fill(rows[i], columns[i], steps, gain, &described(i, 0));
  return described;
}

Plane Rings::map(const Network& network, const Work& work) const {
  constexpr Index kAtOnce = 256;  // pixels, whose hidden values then stay in the cache
  const std::vector<Index> steps = strides(1, false);
  Plane outputs(height_ * width_, network.outputs());
  work.for_blocks(outputs.rows(), kAtOnce, [&](Index begin, Index end) {
    Eigen::MatrixXf described(features(), end - begin);
    for (Index i = begin; i < end; ++i) fill(i / width_, i % width_, steps, 1, &described(0, i - begin));
    outputs.middleRows(begin, end - begin) = network.predict(described).transpose();
  });
  return outputs;
}

}  // namespace mdlshape::find
