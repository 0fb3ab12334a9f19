// Refines the match of a curve to its template, from the best path of dynamic programming to the posterior
// mean of the paths near it.
//
// Paths of nearly equal cost can lie far apart, and the best jumps between them when the template changes a
// little. Their mean under a hidden Markov model does not. The model compares tangents as well as shape
// contexts and profiles, each scaled by how well it can be matched at all, so a small feature on a clean
// curve is followed far.
#pragma once

#include "start/curve_match.h"

namespace mdlshape {

// `turns` is where the curve is expected to turn its template. A closed curve's path is shifted back if it
// strays from that.
void soften_path(PreparedCurve& prepared, const CurveTemplate& reference, const AnglePrior& turns,
                 CurveMatch& match);

}  // namespace mdlshape
