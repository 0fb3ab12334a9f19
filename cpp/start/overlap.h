// Matching of open curves when either may go on past the other's ends.
//
// Shape contexts are of no use here, since they change with what is cut off. The directions of the edges do
// not.
#pragma once

#include "match/ordered.h"
#include "start/specimen.h"

namespace mdlshape {

struct Overlap {
  double cost;            // from 0 to about 1
  Eigen::ArrayXd places;  // where the template's points fall on the curve, which may be outside [0, 1]
};

// Tries every scale and offset, and then lets the best of them stretch.
Overlap find_overlap(const SmoothCurve& curve, const Vector& template_shape);

}  // namespace mdlshape
