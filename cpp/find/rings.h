// What surrounds a pixel, as samples on rings round it, and a network's answer at every pixel of an image.
#pragma once

#include "find/network.h"

namespace mdlshape::find {

// Where to sample a stack of planes, such as an image under several blurs.
struct RingPattern {
  Eigen::VectorXi planes;
  Shape offsets;  // from the pixel, in pixels
  // The samples after the first, and before `contrasts`, are given as differences from the first, over the
  // deviation of the `nearest` of those. So an object looks the same however faint it is.
  int nearest, contrasts;
};

class Rings {
 public:
  // `stack` is (planes height, width): planes of this height, one below the other. Past their border is 0.
  Rings(const RingPattern& pattern, const Eigen::Ref<const Plane>& stack, int height);

  // One for each sample, the logarithm of that deviation, and the first sample over it.
  Index features() const { return pattern_.offsets.size() + 2; }

  // (pixels, features): the pattern at some pixels, multiplied by `turn`, of the planes times `gain`.
  Plane describe(const Eigen::VectorXi& rows, const Eigen::VectorXi& columns, Complex turn, bool mirrored,
                 float gain) const;

  // (height width, outputs): the network's outputs for the features of each pixel.
  Plane map(const Network& network, const Work& work) const;

 private:
  // Of each sample in `padded_`, from the pixel.
  std::vector<Index> strides(Complex turn, bool mirrored) const;
  void fill(Index row, Index column, const std::vector<Index>& strides, float gain, float* features) const;

  RingPattern pattern_;
  Index height_, width_, margin_;
  Plane padded_;
};

}  // namespace mdlshape::find
