// The distance between two outlines: the mean cost of the best match that keeps their order.
//
// A pair of points costs the squared Hellinger distance between their shape contexts, from 0 to 1. It lies
// within a factor of two of the chi-squared cost, and all pairs take one matrix product.
#pragma once

#include "geometry/polyline.h"
#include "match/rules.h"
#include "match/shape_context.h"

namespace mdlshape {

// An outline made ready for matching. A closed one is taken anticlockwise from its furthest vertex, so
// nothing depends on where and which way it was traced.
struct OutlineSignature {
  OutlineSignature() = default;
  OutlineSignature(const Polyline& outline, const LikenessRules& rules);

  // Where point j lies on the outline as given. On a closed one this is not reduced modulo 1.
  double position(double j) const { return start + j * step; }

  Contexts roots;  // The square roots of the histograms.
  double start = 0, step = 0;
  bool closed = false;
  bool either_way = false;  // It has no inside to tell the direction by.
};

struct OutlineMatch {
  double distance;
  bool mirrored;
  Points positions;  // Each row is a position on a and its partner's on b. Both columns are monotone.
};

double outline_distance(const OutlineSignature& a, const OutlineSignature& b, const LikenessRules& rules);

OutlineMatch match_outlines(const OutlineSignature& a, const OutlineSignature& b, const LikenessRules& rules);

// A short vector that ignores the start point: how strongly each bin varies round the outline, at the lowest
// frequencies. Outlines that match well have near sketches, in one of the ways that the rules allow.
// There is a column for each such way, and the first is the outline as it is.
Eigen::MatrixXf sketches_of(const OutlineSignature& outline, const LikenessRules& rules);

}  // namespace mdlshape
