#include "start/subject.h"

#include "support/knob.h"

namespace mdlshape {
namespace {

// Row r is how sharply the outline turns between the points r + 1 before and after each point.
Eigen::MatrixXf bends_of(const Points& points, bool closed) {
  const Index n = points.rows();
  const auto point = [&](Index i) {
    i = closed ? i + (i < 0 ? n : i >= n ? -n : 0) : std::clamp<Index>(i, 0, n - 1);
    return Complex(points(i, 0), points(i, 1));
  };
  Eigen::MatrixXf bends(kBendRows, n);
  for (Index i = 0; i < n; ++i) {
    for (Index row = 0; row < kBendRows; ++row) {
      const Complex in = point(i) - point(i - row - 1), out = point(i + row + 1) - point(i);
      const double lengths = std::sqrt(squared(in) * squared(out));
      const double along = in.real() * out.real() + in.imag() * out.imag(),
                   across = in.real() * out.imag() - in.imag() * out.real();
      bends(row, i) = float((row ? KNOB(bend2, 0) : KNOB(bend, 0)) * across /
                            std::sqrt(0.5 * lengths * (1.01 * lengths + along) + 1e-30));
    }
  }
  return bends;
}

}  // namespace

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
    contexts_[way].resize(kDescriptorRows, points.rows());
    contexts_[way] << shape_contexts(points, tangents_of(points, closed())).cwiseSqrt(),
        bends_of(points, closed());
  }
  return contexts_[way];
}

}  // namespace mdlshape
