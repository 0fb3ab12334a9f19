#include "photo/raster.h"

#include <functional>
#include <vector>

namespace mdlshape::photo {
namespace {

template <int Channels>
void write_means(const std::uint16_t* columns, int factor, int rows, Index count, std::uint8_t* means) {
  const float share = 1.0f / float(factor * rows);
  for (Index x = 0; x < count; ++x) {
    std::uint32_t sums[Channels] = {};
    for (int step = 0; step < factor; ++step, columns += Channels)
      for (int channel = 0; channel < Channels; ++channel) sums[channel] += columns[channel];
    for (const std::uint32_t sum : sums) *means++ = std::uint8_t(float(sum) * share + 0.5f);
  }
}

template <class Rule>
Mask combined(Mask mask, const Mask& other, Rule rule) {
  std::transform(mask.data(), mask.data() + mask.size(), other.data(), mask.data(), rule);
  return mask;
}

}  // namespace

Grid<std::uint8_t> reduced(const Pixels& pixels, int factor) {
  require(factor >= 1 && factor <= 256, "the factor must be from 1 to 256");
  const Index width = pixels.width / factor, stride = Index(pixels.width) * pixels.channels;
  Grid<std::uint8_t> means(pixels.height / factor, width * pixels.channels);
  const auto write = pixels.channels == 1   ? write_means<1>
                     : pixels.channels == 3 ? write_means<3>
                                            : write_means<4>;
  const int pitch = factor < 6 ? 1 : 2;  // No lens draws a line so thin that every other row would miss it.
  std::vector<std::uint16_t> columns(stride);
  for (Index y = 0; y < means.rows(); ++y) {
    std::fill(columns.begin(), columns.end(), std::uint16_t(0));
    std::uint16_t* __restrict sums = columns.data();
    for (int step = 0; step < factor; step += pitch) {
      const std::uint8_t* __restrict row = pixels.data + (y * factor + step) * stride;
      for (Index i = 0; i < stride; ++i) sums[i] = std::uint16_t(sums[i] + row[i]);
    }
    write(columns.data(), factor, (factor + pitch - 1) / pitch, width, means.row(y).data());
  }
  return means;
}

Plane brightness(const Pixels& pixels) {
  Plane plane(pixels.height, pixels.width);
  const int channels = pixels.channels, step = channels == 1 ? 0 : 1;
  const std::uint8_t* pixel = pixels.data;
  float* values = plane.data();
  for (Index i = 0, count = plane.size(); i < count; ++i, pixel += channels)
    values[i] = float(pixel[0] + pixel[step] + pixel[2 * step]) * (1.0f / 3);
  return plane;
}

Plane blurred(const Plane& plane, float sigma) {
  const Index reach = Index(2.5f * sigma + 0.5f), width = plane.cols(), last = plane.rows() - 1;
  Eigen::ArrayXf weights = Eigen::ArrayXf::LinSpaced(reach + 1, 0, float(reach) / sigma);
  weights = (-0.5f * weights.square()).exp();
  weights /= 2 * weights.sum() - weights[0];
  Plane result(plane.rows(), width);
  Eigen::Array<float, 1, Eigen::Dynamic> padded(width + 2 * reach);
  for (Index y = 0; y <= last; ++y) {
    auto row = padded.segment(reach, width);
    row = weights[0] * plane.row(y);
    for (Index k = 1; k <= reach; ++k)
      row += weights[k] * (plane.row(std::max<Index>(y - k, 0)) + plane.row(std::min(y + k, last)));
    padded.head(reach).setConstant(row[0]);
    padded.tail(reach).setConstant(row[width - 1]);
    result.row(y) = weights[0] * row;
    for (Index k = 1; k <= reach; ++k)
      result.row(y) += weights[k] * (padded.segment(reach - k, width) + padded.segment(reach + k, width));
  }
  return result;
}

Mask inverted(Mask mask) {
  std::transform(mask.data(), mask.data() + mask.size(), mask.data(),
                 [](std::uint8_t own) { return own ^ 1; });
  return mask;
}

Mask both(Mask mask, const Mask& other) {
  return combined(std::move(mask), other, std::bit_and<std::uint8_t>());
}

Mask either(Mask mask, const Mask& other) {
  return combined(std::move(mask), other, std::bit_or<std::uint8_t>());
}

Mask without(Mask mask, const Mask& other) {
  return combined(std::move(mask), other, std::greater<std::uint8_t>());
}

Mask dilated(const Mask& mask, int reach) {
  require(reach >= 0, "the reach must not be negative");
  const Index width = mask.cols();
  Mask result = Mask::Zero(mask.rows(), width);
  std::vector<std::uint8_t> padded(width + 2 * reach);
  const auto add = [width](const std::uint8_t* __restrict from, std::uint8_t* __restrict to) {
    for (Index x = 0; x < width; ++x) to[x] |= from[x];
  };
  for (Index y = 0; y < mask.rows(); ++y) {
    std::fill(padded.begin(), padded.end(), std::uint8_t(0));
    for (Index near = std::max<Index>(y - reach, 0); near <= std::min(y + reach, mask.rows() - 1); ++near)
      add(mask.row(near).data(), padded.data() + reach);
    for (int shift = 0; shift <= 2 * reach; ++shift) add(padded.data() + shift, result.row(y).data());
  }
  return result;
}

}  // namespace mdlshape::photo
