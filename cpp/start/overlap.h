// Which part of an open curve matches a template, when either may go on past the other's ends.
#pragma once

#include "start/subject.h"

namespace mdlshape {

// Tries every scale and offset, and compares the directions of the two where they overlap. The window says
// where the template's ends fall on the curve, which may be outside [0, 1].
Window find_overlap(const SmoothCurve& curve, const Vector& template_shape);

}  // namespace mdlshape
