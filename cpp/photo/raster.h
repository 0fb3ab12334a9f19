// A photograph's pixels, the planes that are made from them, and the few filters that the outliner needs.
#pragma once

#include <algorithm>
#include <cstdint>

#include "support/types.h"

namespace mdlshape::photo {

template <class Value>
using Grid = Eigen::Array<Value, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Plane = Grid<float>;
using Mask = Grid<std::uint8_t>;  // of 0 and 1
using Colour = Eigen::Array4f;    // red, green, blue, and a zero that fills the register

// Contiguous rows of 8-bit pixels, each of 1 channel (grey), 3 (colour) or 4 (colour, and one that is
// unused). The centre of the first pixel is (0, 0).
struct Pixels {
  const std::uint8_t* data;
  int width, height, channels;

  Colour at(int x, int y) const { return padded(x, y) * Colour(1, 1, 1, 0); }

  // Bilinear. Beyond the border, the border's pixels go on. Each side needs two pixels.
  Colour between(Complex point) const {
    const float x = std::clamp(float(point.real()), 0.0f, float(width - 1));
    const float y = std::clamp(float(point.imag()), 0.0f, float(height - 1));
    const int left = std::min(int(x), width - 2), top = std::min(int(y), height - 2);
    const float across = x - float(left), down = y - float(top);
    const Colour upper = (1 - across) * padded(left, top) + across * padded(left + 1, top);
    const Colour lower = (1 - across) * padded(left, top + 1) + across * padded(left + 1, top + 1);
    return (upper + down * (lower - upper)) * Colour(1, 1, 1, 0);
  }

  // The mean of the channels of the nearest pixel.
  float brightness_near(Complex point) const {
    const int x = std::clamp(int(point.real() + 0.5), 0, width - 1),
              y = std::clamp(int(point.imag() + 0.5), 0, height - 1);
    const std::uint8_t* pixel = data + (Index(y) * width + x) * channels;
    return channels == 1 ? pixel[0] : float(pixel[0] + pixel[1] + pixel[2]) * (1.0f / 3);
  }

 private:
  // A pixel's colour, with any number in the fourth place: four bytes are read with one instruction.
  Colour padded(int x, int y) const {
    const std::uint8_t* pixel = data + (Index(y) * width + x) * channels;
    if (channels == 1) return Colour::Constant(pixel[0]);
    if (y == height - 1) return Colour(pixel[0], pixel[1], pixel[2], 0);
    Eigen::Array4i values;
    for (int k = 0; k < 4; ++k) values[k] = pixel[k];
    return values.cast<float>();
  }
};

// The length of a difference of colours, scaled so that it is the difference of levels between two greys.
inline float levels(const Colour& difference) { return std::sqrt(difference.square().sum() / 3); }

// The mean of each square of `factor` pixels a side, at most 256, with the channels of a row side by side.
// Rows and columns that fill no square are left out.
Grid<std::uint8_t> reduced(const Pixels& pixels, int factor);

// The mean of the channels.
Plane brightness(const Pixels& pixels);

// The convolution with a Gaussian, with the border's values going on beyond it.
Plane blurred(const Plane& plane, float sigma);

struct Slope {
  float x, y;
};

// The slope at a pixel that is not on the border, by Scharr's weights.
inline Slope slope_at(const Plane& plane, Index x, Index y) {
  const float *here = plane.data() + y * plane.cols() + x, *above = here - plane.cols(),
              *below = here + plane.cols();
  return {(3 * (above[1] - above[-1] + below[1] - below[-1]) + 10 * (here[1] - here[-1])) / 32,
          (3 * (below[-1] - above[-1] + below[1] - above[1]) + 10 * (below[0] - above[0])) / 32};
}

// Logic on masks of one size. Eigen does not vectorise bytes.
Mask inverted(Mask mask);
Mask both(Mask mask, const Mask& other);
Mask either(Mask mask, const Mask& other);
Mask without(Mask mask, const Mask& other);

// True within `reach` pixels of a true one, along both axes.
Mask dilated(const Mask& mask, int reach);

}  // namespace mdlshape::photo
