#include "start/overlap.h"

#include <algorithm>

#include "geometry/procrustes.h"
#include "support/knob.h"

namespace mdlshape {
namespace {

constexpr int kScalesEachWay = 10;
constexpr double kScaleStep = 1.08;     // so that either curve may be twice as long as the other
constexpr double kLeastOverlap = 0.35;  // of each
#define kSlack Index(KNOB(slack, 6))    // how many edges the ends may move when the match stretches

// The unit directions of the edges between the points, as x and y.
Eigen::ArrayX2f directions_of(const Points& points, int blur = KNOB(oblur, 0)) {
  const Index n = points.rows() - 1;
  Eigen::ArrayX2f edges = (points.bottomRows(n) - points.topRows(n)).cast<float>();
  for (int k = 0; k < blur; ++k)
    edges.middleRows(1, n - 2) =
        (0.25f * (edges.topRows(n - 2) + edges.bottomRows(n - 2)) + 0.5f * edges.middleRows(1, n - 2)).eval();
  const Eigen::ArrayXf lengths = (edges.col(0).square() + edges.col(1).square() + 1e-20f).sqrt();
  return edges.colwise() / lengths;
}

// The curve is cut into as many edges as `own` has, and the template's first edge lies on edge `offset`.
struct RigidMatch {
  Eigen::ArrayX2f own;
  Index offset = 0;
  Complex turn;
  double miss = 0, cost = INFINITY;
};

// Any two short pieces look alike, so a small overlap has to fit much better.
double overlap_cost(double miss, double shared) {
  return (miss + KNOB(ofloor, 0.005)) / std::pow(shared, KNOB(opow, 1.5));
}

void try_offsets(const Eigen::ArrayX2f& own, const Eigen::ArrayX2f& wanted, RigidMatch& best) {
  const Index steps = own.rows();
  for (Index offset = -kMatchSteps; offset < steps; ++offset) {
    const Index first = std::max<Index>(offset, 0), count = std::min(offset + kMatchSteps, steps) - first;
    if (double(count) < kLeastOverlap * double(std::max(steps, kMatchSteps))) continue;
    const auto x = own.col(0).segment(first, count), y = own.col(1).segment(first, count);
    const auto u = wanted.col(0).segment(first - offset, count),
               v = wanted.col(1).segment(first - offset, count);
    const Complex turn((x * u + y * v).sum(), (x * v - y * u).sum());
    const double miss = 1 - std::sqrt(squared(turn)) / double(count);
    const double cost = overlap_cost(miss, double(count * count) / double(steps * kMatchSteps));
    if (cost < best.cost) best = {own, offset, turn, miss, cost};
  }
}

// The template gets edges that match anything at both ends, so that its own ends are free to move. Its edges
// that fall off the curve cost what the others do on average.
OrderedMatch stretch(const RigidMatch& rigid, const Eigen::ArrayX2f& wanted) {
  const Index size = kMatchSteps + 2 * kSlack;
  const std::complex<float> turn = std::polar(1.f, float(std::arg(rigid.turn)));
  MatchCosts costs = MatchCosts::Zero(size, size);
  for (Index k = 0; k < size; ++k) {
    auto row = costs.row(k).segment(kSlack, kMatchSteps).transpose().array();
    if (const Index edge = rigid.offset + k - kSlack; edge >= 0 && edge < rigid.own.rows()) {
      const std::complex<float> along = turn * std::complex<float>(rigid.own(edge, 0), rigid.own(edge, 1));
      row = 1 - along.real() * wanted.col(0) - along.imag() * wanted.col(1);
    } else {
      row = float(rigid.miss * KNOB(off, 1));
    }
  }
  return match_open(costs, {int(kSlack), float(KNOB(open, 1.5) * rigid.miss + 1e-3)});
}

Overlap stretched(const RigidMatch& rigid, const Eigen::ArrayX2f& wanted) {
  const OrderedMatch match = stretch(rigid, wanted);
  Overlap overlap{0, Eigen::ArrayXd(kMatchSteps + 1)};
  for (Index j = 0; j <= kMatchSteps; ++j) {
    // A point lies between two edges, and the first and last have only one.
    const int before = j > 0 ? match.partners[kSlack + j - 1] + 1 : match.partners[kSlack];
    const int after = j < kMatchSteps ? match.partners[kSlack + j] : before;
    overlap.places[j] = (0.5 * (before + after) + double(rigid.offset - kSlack)) / double(rigid.own.rows());
  }
  const double miss = match.cost * double(match.partners.size()) / kMatchSteps;
  const double of_curve = std::min(overlap.places[kMatchSteps], 1.0) - std::max(overlap.places[0], 0.0);
  overlap.cost = overlap_cost(miss, of_curve * of_curve / (overlap.places[kMatchSteps] - overlap.places[0]));
  return overlap;
}

}  // namespace

Overlap find_overlap(const SmoothCurve& curve, const Vector& template_shape) {
  const Eigen::ArrayX2f wanted = directions_of(points_of(template_shape));
  std::vector<RigidMatch> matches(2 * kScalesEachWay + 1);
  for (int scale = -kScalesEachWay; scale <= kScalesEachWay; ++scale) {
    const Index steps = std::lround(kMatchSteps * std::pow(kScaleStep, scale));
    try_offsets(directions_of(curve.at(Vector::LinSpaced(steps + 1, 0, 1))), wanted,
                matches[scale + kScalesEachWay]);
  }
  std::stable_sort(matches.begin(), matches.end(),
                   [](const RigidMatch& a, const RigidMatch& b) { return a.cost < b.cost; });
  Overlap best = stretched(matches[0], wanted);
  for (int i = 1; i < KNOB(otop, 5); ++i) {
    if (Overlap other = stretched(matches[i], wanted); other.cost < best.cost) best = std::move(other);
  }
  return best;
}

}  // namespace mdlshape
