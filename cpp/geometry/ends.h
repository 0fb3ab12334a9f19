// The kinds of part that a specimen may have.
#pragma once

namespace mdlshape {

enum class Ends {
  kClosed,
  kFixed,   // open, and the ends correspond
  kFree,    // open, and the corresponding ends are to be found
  kPoints,  // no curve, but loose landmarks
};

}  // namespace mdlshape
