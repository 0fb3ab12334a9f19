#include "warp/pixels.h"

#include <algorithm>
#include <array>

namespace mdlshape {
namespace {

constexpr Index kTile = 64;

// A cell is filled with the quartic through 5 x 5 preimages if the quadratic through 3 x 3 of them already
// comes this near to the rest, in pixels.
constexpr double kQuadraticMiss = 0.05;

// From this near, in pixels, one step of Newton's method is enough.
constexpr double kNewtonReach = 0.2;

template <int kCount>
using Samples = std::array<std::array<Complex, kCount>, kCount>;

// Lagrange's weights at t, for samples at 0, 1, ..., kCount - 1.
template <int kCount>
std::array<double, kCount> lagrange_weights(double t) {
  std::array<double, kCount> weights;
  for (int i = 0; i < kCount; ++i) {
    double above = 1, below = 1;
    for (int j = 0; j < kCount; ++j) {
      if (j != i) above *= t - j, below *= i - j;
    }
    weights[i] = above / below;
  }
  return weights;
}

class PixelFiller {
 public:
  PixelFiller(const Map& map, Index top, Index height, Index width, RowMatrix& result)
      : map_(map), knots_(map.knots(true)), top_(top), bottom_(top + height), width_(width), result_(result) {
    for (Index i = 0; i < kTile; ++i) quartic_[i] = lagrange_weights<5>(4.0 * double(i) / kTile);
  }

  void fill_tile(Index left, Index top) const {
    if (knots_.rows() == 0) {
      for (Index y = top; y < std::min(top + kTile, bottom_); ++y) {
        for (Index x = left; x < std::min(left + kTile, width_); ++x) store(x, y, exact(x, y));
      }
      return;
    }
    Samples<3> coarse;
    for (int i = 0; i < 9; ++i)
      coarse[i / 3][i % 3] = exact(left + i % 3 * kTile / 2, top + i / 3 * kTile / 2);
    fill_cell(left, top, kTile, coarse);
  }

 private:
  Complex exact(Index x, Index y) const { return map_.preimage({double(x), double(y)}); }

  void store(Index x, Index y, Complex z) const {
    result_(0, (y - top_) * width_ + x) = z.imag();
    result_(1, (y - top_) * width_ + x) = z.real();
  }

  // Detail at a knot can be too fine for any sample to see.
  bool holds_knot(Index left, Index top, Index size) const {
    const double half = double(size) / 2;
    return ((knots_.col(0).array() - (double(left) + half)).abs() <= half + 1 &&
            (knots_.col(1).array() - (double(top) + half)).abs() <= half + 1)
        .any();
  }

  void fill_cell(Index left, Index top, Index size, const Samples<3>& coarse) const {
    if (left >= width_ || top >= bottom_) return;
    Samples<5> fine;
    bool smooth = true;
    for (int row = 0; row < 5; ++row) {
      for (int column = 0; column < 5; ++column) {
        const auto down = lagrange_weights<3>(row / 2.0), across = lagrange_weights<3>(column / 2.0);
        Complex expected;
        for (int i = 0; i < 9; ++i) expected += down[i / 3] * across[i % 3] * coarse[i / 3][i % 3];
        const bool known = row % 2 == 0 && column % 2 == 0;
        const Complex pixel(double(left + column * size / 4), double(top + row * size / 4));
        fine[row][column] = known ? expected : map_.preimage_near(pixel, expected, kNewtonReach);
        smooth = smooth && squared(fine[row][column] - expected) < kQuadraticMiss * kQuadraticMiss;
      }
    }
    if (size == 4 || (smooth && !holds_knot(left, top, size))) return interpolate(left, top, size, fine);
    for (int quarter = 0; quarter < 4; ++quarter) {
      const int row = quarter / 2 * 2, column = quarter % 2 * 2;
      Samples<3> part;
      for (int i = 0; i < 9; ++i) part[i / 3][i % 3] = fine[row + i / 3][column + i % 3];
      fill_cell(left + column * size / 4, top + row * size / 4, size / 2, part);
    }
  }

  void interpolate(Index left, Index top, Index size, const Samples<5>& fine) const {
    const Index stride = kTile / size;
    for (Index y = 0; y < std::min(size, bottom_ - top); ++y) {
      std::array<Complex, 5> line{};
      for (int i = 0; i < 25; ++i) line[i % 5] += quartic_[y * stride][i / 5] * fine[i / 5][i % 5];
      for (Index x = 0; x < std::min(size, width_ - left); ++x) {
        Complex z;
        for (int i = 0; i < 5; ++i) z += quartic_[x * stride][i] * line[i];
        store(left + x, top + y, z);
      }
    }
  }

  const Map& map_;
  Points knots_;
  Index top_, bottom_, width_;
  RowMatrix& result_;
  std::array<std::array<double, 5>, kTile> quartic_;
};

}  // namespace

RowMatrix pixel_preimages(const Map& map, Index top, Index height, Index width, const Work& work) {
  require(height > 0 && width > 0, "an image must have at least one pixel");
  RowMatrix result(2, height * width);
  const PixelFiller filler(map, top, height, width, result);
  const Index across = (width + kTile - 1) / kTile, down = (height + kTile - 1) / kTile;
  work.for_blocks(across * down, 4, [&](Index begin, Index end) {
    for (Index tile = begin; tile < end; ++tile) {
      filler.fill_tile(tile % across * kTile, top + tile / across * kTile);
    }
  });
  return result;
}

}  // namespace mdlshape
