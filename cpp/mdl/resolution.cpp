#include "mdl/resolution.h"

#include "support/spread.h"

namespace mdlshape {
namespace {

// Arcs between knots on a specimen. Half as many leave 14% to 21% more error against landmarks.
constexpr Index kUsualArcs = 32;
// On one curve. The least serves a short and nearly straight one, and the most gives each landmark a knot.
constexpr Index kFewestArcs = 8, kMostArcs = 128;
// At which the local terms are measured. One arc then fills one packet of floats.
constexpr Index kSamplesPerArc = 8;
// The description length sees every fourth sample, so two marks of each arc.
constexpr Index kLeastStride = 4;
// Marks in the description length, whose time grows with their square. Half as many leave 4% more error.
constexpr Index kMostModelSteps = 64;
// Each of many curves keeps at least this many, which is enough to show a bend.
constexpr Index kFewestModelSteps = 4;

// The median over the specimens, in turns, of a polygon coarse enough to pass over pixel steps.
double bending_of(const SpecimenSet& set, Index part) {
  if (set.parts()[part] == Ends::kClosed) return 1;
  std::vector<double> bendings;
  for (Index i = 0; i < set.size(); ++i) {
    if (!set.has(i, part)) continue;
    const Points points = set.curve(i, part).resampled(13);
    const auto edge = [&](Index k) {
      return Complex(points(k + 1, 0) - points(k, 0), points(k + 1, 1) - points(k, 1));
    };
    bendings.push_back(0);
    for (Index k = 1; k + 1 < points.rows(); ++k)
      bendings.back() += std::abs(turn_of(edge(k) * std::conj(edge(k - 1))));
  }
  require(!bendings.empty(), "a curve is missing on every specimen that the model can be learned from");
  return median_spread(bendings).centre;
}

bool mostly_clockwise(const SpecimenSet& set, Index part) {
  Index lead = 0;
  for (Index i = 0; i < set.size(); ++i) {
    if (set.has(i, part)) lead += set.curve(i, part).signed_area() < 0 ? 1 : -1;
  }
  return lead > 0;
}

Index model_steps(const std::vector<CurveAtlas>& curves) {
  Index sum = 0;
  for (const CurveAtlas& curve : curves) sum += curve.samples / curve.stride;
  return sum;
}

}  // namespace

std::vector<CurveAtlas> lay_out_curves(const SpecimenSet& set, const Annotations& annotations,
                                       const std::vector<Index>& steps, MatchRules rules) {
  const std::vector<Index> parts = curve_parts(set);
  require(steps.size() == parts.size(), "each curve needs a number of marks");
  std::vector<CurveAtlas> curves;
  for (size_t c = 0; c < parts.size(); ++c) {
    const Index landmarks = annotations.landmarks[c].cols();
    require(steps[c] >= 4, "a curve needs at least four marks");
    require(landmarks <= kMostArcs, "there may be at most 128 landmarks on a curve");
    CurveAtlas curve{set.parts()[parts[c]], steps[c], kFewestArcs, 0, kLeastStride};
    while (curve.arcs * Index(parts.size()) < kUsualArcs) curve.arcs *= 2;
    const double wanted = curve.arcs < kUsualArcs ? kUsualArcs * std::min(bending_of(set, parts[c]), 1.0) : 0;
    while (std::sqrt(2) * double(curve.arcs) < wanted || curve.arcs < std::min(2 * landmarks, kMostArcs))
      curve.arcs *= 2;
    curve.samples = std::min(kSamplesPerArc * curve.arcs, kMostSplineSpans);
    curve.clockwise = rules.given && curve.closed() && mostly_clockwise(set, parts[c]);
    curve.places = Vector::LinSpaced(curve.arcs + 1, 0, 1).head(points_along(curve.arcs, curve.closed()));
    curves.push_back(std::move(curve));
  }
  for (Index before = 0; model_steps(curves) > kMostModelSteps && model_steps(curves) != before;) {
    before = model_steps(curves);
    for (CurveAtlas& curve : curves)
      curve.stride = std::min(2 * curve.stride, curve.samples / kFewestModelSteps);
  }
  return curves;
}

}  // namespace mdlshape
