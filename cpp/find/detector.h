// Scanning an image for the whole object, with a cascade of boosted Haar-like features (Viola and Jones).
#pragma once

#include "find/train_stage.h"

namespace mdlshape::find {

// The detector works on tiles of this many cells a side, and a cell is this fraction of the shape's radius.
inline constexpr int kTile = 48;
inline constexpr double kDetectorCell = 0.22;

// Adds `vote` to a window's score if its feature, over the window's contrast, is above the threshold.
struct Stump {
  Haar feature;
  float threshold, vote;
};

// The poses to try. Sizes are root mean square radii in pixels, and angles are in radians.
struct Sweep {
  double smallest, largest, first_angle, last_angle;
  // If there are any, only poses that have one of these within `reach` radii of their centre.
  std::vector<Complex> places;
  double reach;
};

struct Detector {
  std::vector<Stump> stumps;

  // The likeliest poses, best first, at most `count` and no two alike. It tries every cell, every quarter
  // octave and every 15 degrees. All windows take the first few tests, and only the best of a tile go on.
  std::vector<Pose> scan(const Pyramid& image, const Sweep& sweep, int count) const;
};

Detector train_detector(const ShapePrior& prior, const TrainingSet& set, const TrainingOptions& options,
                        const Work& work);

// Whether two poses are so close that a fit from either should end in the same place.
bool are_alike(const Pose& a, const Pose& b);

}  // namespace mdlshape::find
