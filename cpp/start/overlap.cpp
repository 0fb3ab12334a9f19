#include "start/overlap.h"

#include <algorithm>

#include "geometry/procrustes.h"

namespace mdlshape {
namespace {

// Scales that are tried, in steps of 8%, so that either curve may be twice as long as the other.
constexpr int kScalesEachWay = 10;
constexpr double kScaleStep = 1.08;
// Of each curve. Any two shorter pieces can look alike.
constexpr double kLeastOverlap = 0.35;
// Edges by which the ends may move when a match stretches: more than one step of scale moves them.
constexpr Index kSlack = 6;
// A miss of about six degrees. Without it, a short perfect overlap would beat any long one.
constexpr float kLeastMiss = 0.005f;
// For each step of stretching, in mean misses. Twice as much leaves cut outlines 27% more error. Half as much
// left 13% less on the one real set, which is too little evidence to let matches stretch more.
constexpr double kStretchPenalty = 1.5;

// The unit directions of the edges between the points, as x and y.
Eigen::ArrayX2f directions_of(const Points& points) {
  const Index n = points.rows() - 1;
  const Eigen::ArrayX2f edges = (points.bottomRows(n) - points.topRows(n)).cast<float>();
  const Eigen::ArrayXf lengths = (edges.col(0).square() + edges.col(1).square() + 1e-20f).sqrt();
  return edges.colwise() / lengths;
}

// `shared` is the product of the shares of the two that overlap. Any two short pieces look alike, so a small
// overlap has to fit much better.
template <class Value>
Value overlap_cost(const Value& miss, const Value& shared) {
  using std::sqrt;
  return (miss + kLeastMiss) / (shared * sqrt(shared));
}

// The curve is cut into as many edges as `own` has, and the template's first edge lies on edge `offset`.
struct RigidMatch {
  Eigen::ArrayX2f own;
  Index offset = 0;
  Complex turn = 0;
  double miss = 0, cost = INFINITY;
};

// The cost of the result is `to_beat` if no offset costs less.
RigidMatch best_offset(Eigen::ArrayX2f own, const Eigen::ArrayX2f& wanted, double to_beat) {
  constexpr Index kOffsetsAtOnce = 16;
  using OffsetLanes = Eigen::Array<float, kOffsetsAtOnce, 1>;
  const Index steps = own.rows(), least = Index(kLeastOverlap * double(std::max(steps, kMatchSteps))) + 1;
  Eigen::ArrayX2f padded = Eigen::ArrayX2f::Zero(steps + 2 * kMatchSteps + kOffsetsAtOnce, 2);
  padded.middleRows(kMatchSteps, steps) = own;
  RigidMatch best{std::move(own)};
  best.cost = to_beat;
  for (Index first = least - kMatchSteps; first <= steps - least; first += kOffsetsAtOnce) {
    OffsetLanes along = OffsetLanes::Zero(), across = OffsetLanes::Zero();
    const float *xs = &padded(kMatchSteps + first, 0), *ys = &padded(kMatchSteps + first, 1);
    const float *wanted_x = &wanted(0, 0), *wanted_y = &wanted(0, 1);
    const Index end = std::min(kMatchSteps, steps - first);
    for (Index j = std::max<Index>(1 - kOffsetsAtOnce - first, 0); j < end; ++j) {
      const OffsetLanes x = OffsetLanes::Map(xs + j), y = OffsetLanes::Map(ys + j);
      along += x * wanted_x[j] + y * wanted_y[j];
      across += x * wanted_y[j] - y * wanted_x[j];
    }
    const OffsetLanes offsets = OffsetLanes::LinSpaced(float(first), float(first + kOffsetsAtOnce - 1));
    const OffsetLanes counts = ((offsets + kMatchSteps).min(float(steps)) - offsets.max(0.f)).max(1.f);
    const OffsetLanes misses = (1 - (along.square() + across.square()).sqrt() / counts).max(0.f);
    const OffsetLanes costs = overlap_cost(misses, OffsetLanes(counts.square() / float(steps * kMatchSteps)));
    if (costs.minCoeff() >= best.cost) continue;
    for (Index lane = 0; lane < kOffsetsAtOnce && first + lane <= steps - least; ++lane) {
      if (costs[lane] >= best.cost) continue;
      best.offset = first + lane;
      best.miss = misses[lane];
      best.cost = costs[lane];
      best.turn = Complex(along[lane], across[lane]);
    }
  }
  return best;
}

// The template gets edges that match anything at both ends, so that its own ends are free to move. Its edges
// that fall off the curve cost what the others do on average.
MatchCosts edge_costs(const RigidMatch& rigid, const Eigen::ArrayX2f& wanted) {
  const Index size = kMatchSteps + 2 * kSlack, shift = rigid.offset - kSlack;
  const Index first = std::max<Index>(-shift, 0), count = std::min(size, rigid.own.rows() - shift) - first;
  const auto own = rigid.own.middleRows(first + shift, count);
  const std::complex<float> back = std::polar(1.f, float(-std::arg(rigid.turn)));
  MatchCosts costs = MatchCosts::Zero(size, size);
  costs.middleCols(kSlack, kMatchSteps).setConstant(float(rigid.miss));
  for (Index j = 0; j < kMatchSteps; ++j) {
    const std::complex<float> along = back * std::complex<float>(wanted(j, 0), wanted(j, 1));
    costs.col(kSlack + j).segment(first, count) = 1 - along.real() * own.col(0) - along.imag() * own.col(1);
  }
  return costs;
}

Overlap stretched(const RigidMatch& rigid, const Eigen::ArrayX2f& wanted) {
  const OrderedMatch match =
      match_open(edge_costs(rigid, wanted), {int(kSlack), float(kStretchPenalty * rigid.miss + 1e-3)});
  Eigen::ArrayXd places(kMatchSteps + 1);
  for (Index j = 0; j <= kMatchSteps; ++j) {
    // A point lies between two edges, and the first and last have only one.
    const int before = j > 0 ? match.partners[kSlack + j - 1] + 1 : match.partners[kSlack];
    const int after = j < kMatchSteps ? match.partners[kSlack + j] : before;
    places[j] = (0.5 * (before + after) + double(rigid.offset - kSlack)) / double(rigid.own.rows());
  }
  const double miss = std::max(match.cost * double(match.partners.size()) / kMatchSteps, 0.0);
  const double of_curve = std::max(std::min(places[kMatchSteps], 1.0) - std::max(places[0], 0.0), 0.01);
  return {overlap_cost(miss, of_curve * of_curve / (places[kMatchSteps] - places[0])), places};
}

}  // namespace

Overlap find_overlap(const SmoothCurve& curve, const Vector& template_shape) {
  const Eigen::ArrayX2f wanted = directions_of(points_of(template_shape));
  RigidMatch best;
  for (int scale = -kScalesEachWay; scale <= kScalesEachWay; ++scale) {
    const Index steps = std::lround(kMatchSteps * std::pow(kScaleStep, scale));
    RigidMatch match =
        best_offset(directions_of(curve.at(Vector::LinSpaced(steps + 1, 0, 1))), wanted, best.cost);
    if (match.cost < best.cost) best = std::move(match);
  }
  return stretched(best, wanted);
}

}  // namespace mdlshape
