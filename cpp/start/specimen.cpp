#include "start/specimen.h"

namespace mdlshape {

Contour::Contour(SmoothCurve curve, Vector landmarks) : landmarks_(std::move(landmarks)) {
  curves_[0] = std::move(curve);
}

const SmoothCurve& Contour::curve(int orientation) {
  if (!curves_[orientation])
    curves_[orientation] = curves_[0]->turned(orientation & kReversed, orientation & kMirrored);
  return *curves_[orientation];
}

const Contexts& Contour::contexts(int orientation) {
  if (contexts_[orientation].size() == 0) {
    const Points points =
        curve(orientation).at(Vector::LinSpaced(kMatchSteps + 1, 0, 1).head(kMatchSteps + !closed()));
    contexts_[orientation] = shape_contexts(points, tangents_of(points, closed())).cwiseSqrt();
  }
  return contexts_[orientation];
}

}  // namespace mdlshape
