#include "start/specimen.h"

#include <algorithm>

namespace mdlshape {

PreparedCurve::PreparedCurve(SmoothCurve curve, Vector landmarks) : landmarks_(std::move(landmarks)) {
  curves_[0] = std::move(curve);
}

const SmoothCurve& PreparedCurve::curve(int orientation) {
  if (!curves_[orientation])
    curves_[orientation] = curves_[0]->turned(orientation & kReversed, orientation & kMirrored);
  return *curves_[orientation];
}

const Contexts& PreparedCurve::contexts(int orientation) {
  Contexts& own = contexts_[orientation];
  if (own.size() > 0) return own;
  if (orientation == 0) {
    const Points points =
        curve(0).at(Vector::LinSpaced(kMatchSteps + 1, 0, 1).head(points_along(kMatchSteps, closed())));
    own = blended_contexts(points, tangents_of(points, closed()));
    return own = own.cwiseSqrt();
  }
  if (orientation == kMirrored) return own = reversed_mirror_contexts(contexts(kReversed));
  own = orientation == kReversed ? reversed_contexts(contexts(0)) : reversed_mirror_contexts(contexts(0));
  // A closed curve keeps its start when it is reversed.
  if (closed()) std::rotate(own.data(), own.data() + own.size() - kContextRows, own.data() + own.size());
  return own;
}

const Profile& PreparedCurve::profile(int orientation, Index spans) {
  return profiles_.try_emplace({orientation, spans}, *given_, origin_, curve(orientation), spans)
      .first->second;
}

}  // namespace mdlshape
