#include "start/subject.h"

namespace mdlshape {

Subject::Subject(SmoothCurve curve, Vector landmarks) : landmarks_(std::move(landmarks)) {
  curves_[0] = std::move(curve);
}

const SmoothCurve& Subject::curve(int way) {
  if (!curves_[way]) curves_[way] = curves_[0]->turned(way & kReversed, way & kMirrored);
  return *curves_[way];
}

const Contexts& Subject::contexts(int way, Window window) {
  if (contexts_[way].size() == 0 || windows_[way].from != window.from || windows_[way].to != window.to) {
    const Vector positions = Vector::LinSpaced(kMatchSteps + 1, window.from, window.to);
    const Points points = curve(way).at(positions.head(kMatchSteps + !closed()));
    contexts_[way] = shape_contexts(points, tangents_of(points, closed())).cwiseSqrt();
    windows_[way] = window;
  }
  return contexts_[way];
}

}  // namespace mdlshape
