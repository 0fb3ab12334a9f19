// A grey image at every octave, and the sampling of turned and scaled grids from it.
#pragma once

#include <cstdint>
#include <variant>
#include <vector>

#include "find/pose.h"

namespace mdlshape::find {

// Pixels that someone else owns. Pixel (row, column) lies at x = column, y = row. Floats must be finite.
struct Image {
  std::variant<const std::uint8_t*, const float*> pixels;
  int width, height;
};

// The affine map from a grid's cells to an image's pixels.
struct Frame {
  Complex origin, x_step, y_step;

  static Frame similarity(Complex origin, Complex step) { return {origin, step, step * Complex(0, 1)}; }
  Complex to_image(Complex cell) const { return origin + cell.real() * x_step + cell.imag() * y_step; }
};

using Plane = Eigen::Array<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

// The next octave: filtered with the binomial 1 3 3 1, and half the size. Its pixel i lies at 2i + 1/2.
Plane halve(const Image& image);

// Fills `grey` with the weighted sums of so many red, green and blue pixels.
void mix_channels(const std::uint8_t* pixels, Index count, const Eigen::Vector3f& mix, float* grey);

class Pyramid {
 public:
  // The image has at least 2 x 2 pixels, and must outlive the pyramid.
  explicit Pyramid(const Image& image);
  Pyramid(Pyramid&&) = default;

  int width() const { return levels_[0].width; }
  int height() const { return levels_[0].height; }

  bool holds(Complex point) const {
    return point.real() > -1 && point.imag() > -1 && point.real() < width() && point.imag() < height();
  }

  // Fills `cells`, row by row, with the grid whose middle is the frame's origin. It reads the octave
  // that suits the step, so that nothing aliases. Past the border the nearest pixel is repeated.
  void sample(const Frame& frame, int columns, int rows, float* cells) const;
  void sample(const Frame& frame, int side, float* cells) const { sample(frame, side, side, cells); }

 private:
  std::vector<Image> levels_;
  std::vector<Plane> storage_;
};

// The deviation of brightness round a shape. Detail that is far fainter is taken for noise.
float contrast_around(const Pyramid& image, const Pose& pose);

}  // namespace mdlshape::find
