// The three kinds of outline.
#pragma once

namespace mdlshape {

enum class Ends {
  kClosed,
  kFixed,  // open, and the ends correspond
  kFree,   // open, and the corresponding ends are to be found
};

}  // namespace mdlshape
