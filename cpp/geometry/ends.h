// The kinds of part that a specimen may have.
#pragma once

#include "support/types.h"

namespace mdlshape {

enum class Ends {
  kClosed,
  kFixed,   // open, and the ends correspond
  kFree,    // open, and the corresponding ends are to be found
  kPoints,  // no curve, but loose landmarks
};

// The last step of a closed curve leads back to its first point, and that of an open one to a further point.
inline Index points_along(Index steps, bool closed) { return closed ? steps : steps + 1; }
inline Index steps_between(Index points, bool closed) { return closed ? points : points - 1; }

}  // namespace mdlshape
