// From a rough outline on the overview to the edge itself, at the photograph's full resolution.
#pragma once

#include "photo/raster.h"

namespace mdlshape::photo {

using Colours = Eigen::Array<float, Eigen::Dynamic, 3>;

struct Edge {
  Points points;
  Eigen::VectorXf heights;  // all along it, the step in levels from outside to inside
  double blur;              // the usual deviation of the step, as a Gaussian's, in pixels
};

// Moves each point across the outline to the middle of the outermost strong step away from the nearest of the
// colours of `grounds`. `rough` is closed, runs clockwise as an image is shown, and is right to about
// `factor` pixels. Points on the image's border stay there. `grain` is the noise of one pixel in levels.
Edge snap_to_edge(const Pixels& pixels, const PointsView& rough, int factor, const Colours& grounds,
                  float grain);

}  // namespace mdlshape::photo
