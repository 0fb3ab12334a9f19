// Bounds on the knots, the points that the search slides along a curve: they may not pass each other, leave
// an open curve, or move from a fixed end.
#pragma once

#include "mdl/layout.h"

namespace mdlshape {

// As a share of their even distance. It only keeps knots apart, since the spacing term holds them well above
// it.
inline constexpr double kClosestKnots = 0.02;

// All are (knots, specimens). `movable` is of ones and zeros.
Matrix without_fixed_ends(const Layout& layout, Matrix movable);

// Also leaves out free ends that the gradient presses against the end of their curve.
Matrix free_knots(const Layout& layout, Matrix movable, const Matrix& knots, const Matrix& gradient);

// Pushes one specimen's movable knots back into order.
void keep_in_order(const Layout& layout, VectorView movable, VectorRef knots);

}  // namespace mdlshape
