// The bending energy matrix of a thin-plate spline (Bookstein 1989).
#pragma once

#include "support/types.h"

namespace mdlshape {

// B, (points, points), such that Re(z* B z) is in proportion to the bending energy of the spline that takes
// `reference` to the points z. It is zero for an affine map.
Matrix bending_matrix(Eigen::VectorXcd reference);

}  // namespace mdlshape
