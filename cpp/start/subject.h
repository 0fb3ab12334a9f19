// An outline made ready for matching: its smooth copy in each of the ways that it might be taken.
#pragma once

#include <array>
#include <optional>

#include "geometry/smooth_curve.h"
#include "match/shape_context.h"

namespace mdlshape {

// Outlines are matched at the ends of this many equal steps.
inline constexpr Index kMatchSteps = 64;

inline constexpr Index kContextRows = kAngleBins * kRadiusBins;

// The bits of a way to take a curve. Way 0 is the curve as it is.
inline constexpr int kReversed = 1, kMirrored = 2;

class Subject {
 public:
  // `landmarks` are positions on the outline, NaN where unknown.
  Subject(SmoothCurve curve, Vector landmarks);

  bool closed() const { return curves_[0]->closed(); }
  const Vector& landmarks() const { return landmarks_; }
  bool has_landmarks() const { return landmarks_.array().isFinite().any(); }

  // Both are worked out on first use, so a subject belongs to one thread at a time.
  const SmoothCurve& curve(int way);

  // The square roots of the shape contexts, whose dot product measures their likeness.
  const Contexts& contexts(int way);

 private:
  Vector landmarks_;
  std::array<std::optional<SmoothCurve>, 4> curves_;
  std::array<Contexts, 4> contexts_;
};

}  // namespace mdlshape
