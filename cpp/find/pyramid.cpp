#include "find/pyramid.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

namespace mdlshape::find {
namespace {

// The pixels of an even column and of the odd one after it.
std::pair<float, float> pair_at(const float* row, Index x) { return {row[2 * x], row[2 * x + 1]}; }

// Bytes are read two at a time, which saves a third of the time. Every processor that is built for is
// little-endian.
std::pair<int, int> pair_at(const std::uint8_t* row, Index x) {
  std::uint16_t both;
  std::memcpy(&both, row + 2 * x, sizeof both);
  return {both & 255, both >> 8};
}

template <class Pixel>
void halve_into(const Pixel* pixels, int width, int height, float* half) {
  const Index half_width = (width + 1) / 2;
  // Whole numbers are summed as such, which takes half the time.
  using Sum = std::conditional_t<std::is_integral_v<Pixel>, std::int16_t, float>;
  std::vector<Sum> buffer(2 * half_width + 2);
  // Column 2x of the filtered rows is even[x], and column 2x - 1 is odd[x].
  Sum* __restrict even = buffer.data();
  Sum* __restrict odd = buffer.data() + half_width + 1;
  for (int y = 0; y < height; y += 2, half += half_width) {
    const auto row = [&](int at) { return pixels + Index(std::clamp(at, 0, height - 1)) * width; };
    const Pixel *a = row(y - 1), *b = row(y), *c = row(y + 1), *d = row(y + 2);
    const auto column = [&](Index x) { return Sum(a[x] + d[x] + 3 * (b[x] + c[x])); };
    for (Index x = 0; x < width / 2; ++x) {
      const auto p = pair_at(a, x), q = pair_at(b, x), r = pair_at(c, x), s = pair_at(d, x);
      even[x] = Sum(p.first + s.first + 3 * (q.first + r.first));
      odd[x + 1] = Sum(p.second + s.second + 3 * (q.second + r.second));
    }
    odd[0] = column(0);
    even[half_width] = odd[half_width] = even[width / 2] = column(width - 1);
    for (Index x = 0; x < half_width; ++x)
      half[x] = Sum(odd[x] + even[x + 1] + 3 * (even[x] + odd[x + 1])) * (1.f / 64);
  }
}

// Bilinear. The loops are kept apart so that all but the one that fetches pixels are vectorised.
template <class Pixel>
void interpolate(const Pixel* pixels, int width, int height, const Frame& frame, int side, int all_rows,
                 float* cells) {
  constexpr int kBatch = 1024;
  int index[kBatch];
  float right[kBatch], down[kBatch];
  Pixel above[2 * kBatch], below[2 * kBatch];
  const float last_x = std::nextafter(float(width - 1), 0.f), last_y = std::nextafter(float(height - 1), 0.f);
  const float dx = float(frame.x_step.real()), dy = float(frame.x_step.imag());
  for (int top = 0; top < all_rows; top += kBatch / side) {
    const int rows = std::min(kBatch / side, all_rows - top), count = rows * side;
    for (int row = 0; row < rows; ++row) {
      const Complex first = frame.to_image({(1 - side) / 2.0, top + row - (all_rows - 1) / 2.0});
      const float first_x = float(first.real()), first_y = float(first.imag());
      for (int column = 0; column < side; ++column) {
        // In this order, min and max turn NaN into 0.
        const float x = std::min(last_x, std::max(0.f, first_x + float(column) * dx));
        const float y = std::min(last_y, std::max(0.f, first_y + float(column) * dy));
        const Index i = Index(row) * side + column;
        index[i] = int(y) * width + int(x);
        right[i] = x - float(int(x));
        down[i] = y - float(int(y));
      }
    }
    for (Index i = 0; i < count; ++i) {
      std::memcpy(above + 2 * i, pixels + index[i], 2 * sizeof(Pixel));
      std::memcpy(below + 2 * i, pixels + index[i] + width, 2 * sizeof(Pixel));
    }
    for (Index i = 0; i < count; ++i) {
      const float a = above[2 * i], b = above[2 * i + 1], c = below[2 * i], d = below[2 * i + 1];
      const float upper = a + right[i] * (b - a), lower = c + right[i] * (d - c);
      cells[i] = upper + down[i] * (lower - upper);
    }
    cells += count;
  }
}

}  // namespace

Plane halve(const Image& image) {
  Plane half((image.height + 1) / 2, (image.width + 1) / 2);
  std::visit([&](auto pixels) { halve_into(pixels, image.width, image.height, half.data()); }, image.pixels);
  return half;
}

void mix_channels(const std::uint8_t* pixels, Index count, const Eigen::Vector3f& mix, float* grey) {
  const float red = mix[0], green = mix[1], blue = mix[2];
  for (Index i = 0; i < count; ++i)
    grey[i] = red * pixels[3 * i] + green * pixels[3 * i + 1] + blue * pixels[3 * i + 2];
}

Pyramid::Pyramid(const Image& image) : levels_{image} {
  require(image.width >= 2 && image.height >= 2, "an image needs at least 2 x 2 pixels");
  require(Index(image.width) * image.height <= std::numeric_limits<int>::max(), "an image is too large");
  while (std::min(levels_.back().width, levels_.back().height) > 2) {
    const Plane& half = storage_.emplace_back(halve(levels_.back()));
    levels_.push_back({half.data(), int(half.cols()), int(half.rows())});
  }
}

void Pyramid::sample(const Frame& frame, int columns, int rows, float* cells) const {
  require(columns >= 1 && columns <= 1024, "a grid has 1 to 1,024 columns");
  const double step = std::sqrt(std::norm(frame.x_step));
  std::size_t octave = 0;
  double pixel = 1;
  for (; octave + 1 < levels_.size() && 2 * pixel <= 1.2 * step; ++octave) pixel *= 2;
  const Complex shift((pixel - 1) / 2, (pixel - 1) / 2);
  const Frame scaled{(frame.origin - shift) / pixel, frame.x_step / pixel, frame.y_step / pixel};
  const Image& level = levels_[octave];
  std::visit(
      [&](auto pixels) { interpolate(pixels, level.width, level.height, scaled, columns, rows, cells); },
      level.pixels);
}

float contrast_around(const Pyramid& image, const Pose& pose) {
  Eigen::Array<float, 16 * 16, 1> cells;
  image.sample(Frame::similarity(pose.centre, pose.step * 0.2), 16, cells.data());
  return std::sqrt((cells - cells.mean()).square().mean());
}

}  // namespace mdlshape::find
