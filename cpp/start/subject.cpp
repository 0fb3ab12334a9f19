#include "start/subject.h"

namespace mdlshape {

Subject::Subject(SmoothCurve curve, Vector landmarks) : landmarks_(std::move(landmarks)) {
  curves_[0] = std::move(curve);
}

const SmoothCurve& Subject::curve(int way) {
  if (!curves_[way]) curves_[way] = curves_[0]->turned(way & kReversed, way & kMirrored);
  return *curves_[way];
}

const Contexts& Subject::contexts(int way) {
  if (contexts_[way].size() == 0) {
    const Points points =
        curve(way).at(Vector::LinSpaced(kMatchSteps + 1, 0, 1).head(kMatchSteps + !closed()));
    contexts_[way] = shape_contexts(points, tangents_of(points, closed())).cwiseSqrt();
  }
  return contexts_[way];
}

}  // namespace mdlshape
