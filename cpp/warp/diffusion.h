// Geometry-constrained diffusion (Andresen and Nielsen 1999) between two outlines.
#pragma once

#include "geometry/polyline.h"

namespace mdlshape {

// Where `count` evenly spaced points of a, as `resampled` gives them, go on b.
//
// a is fitted to b by a similarity and its points go to their closest points. Their displacements then
// diffuse along a while the points stay on b and in order, until the integral of the displacement's squared
// derivative falls no more. The result is positions on b: strictly monotone, falling if b was traced the
// other way, and not reduced modulo 1. The ends of open outlines meet, unless they are free.
Vector diffuse_along(const Polyline& a, const Polyline& b, Index count, bool free_ends);

}  // namespace mdlshape
