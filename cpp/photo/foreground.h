// Which pixels of a photograph's overview belong to objects, and not to the ground or to shadows on it.
#pragma once

#include "photo/raster.h"

namespace mdlshape::photo {

inline constexpr int kGroundTerms = 5;  // along each axis

// The colour of a plain ground, and how its pixels scatter about that.
struct Ground {
  // Row kGroundTerms * i + j has the red, green and blue of the term u^i v^j, where u and v run from -1 to 1
  // across and down the overview.
  Eigen::Matrix<float, kGroundTerms * kGroundTerms, 3> terms;
  // A pixel differs from the ground if this times its difference is longer than 1.
  Eigen::Matrix3f whitening;
  // The standard deviation of brightness between neighbours, in levels.
  float grain;
};

struct Foreground {
  Mask differs;  // from the ground
  Mask objects;  // those of them that no soft slope joins to the ground, out to half way up their edges
};

// A shadow has about the ground's hue, and is reached from the open ground without crossing a sharp edge. So
// are glare, and whatever the polynomial misses of the lighting.
Foreground find_foreground(const Pixels& overview, const Ground& ground);

// Returns the mask with those line drawings filled whose outlines have gaps of up to 2 * `reach` pixels.
Mask with_gaps_closed(const Mask& mask, int reach);

}  // namespace mdlshape::photo
