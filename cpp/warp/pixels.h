// Where the pixels of a warped image come from.
#pragma once

#include "warp/map.h"

namespace mdlshape {

// The preimages of the pixel centres (x, y), for 0 <= x < width and top <= y < top + height, as a
// (2, height * width) array: all their y, then all their x. A map with knots is evaluated only as densely as
// it bends, and interpolated in between to about a hundredth of a pixel.
RowMatrix pixel_preimages(const Map& map, Index top, Index height, Index width, const Work& work = Work());

}  // namespace mdlshape
