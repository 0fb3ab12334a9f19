#include "match/outline_match.h"

#include <limits>
#include <optional>

#include "match/ordered.h"

namespace mdlshape {
namespace {

// A point may slide so far from its even place, as a share of the length; with free ends, further.
constexpr double kSlide = 0.12, kFreeSlide = 0.25;
constexpr float kSlidePenalty = 0.1f, kUnmatchedCost = 0.15f;

// An outline whose area is below this share of its squared length is a line or a figure of eight.
constexpr double kLeastArea = 1e-3;

constexpr Index kSketchFrequencies = 4;

struct Way {
  bool reversed, mirrored;
};

std::vector<Way> ways_to_try(bool either_way, const MatchRules& rules) {
  std::vector<Way> ways{{false, false}};
  if (either_way) ways.push_back({true, false});
  if (rules.reflect) ways.push_back({true, true});
  if (rules.reflect && either_way) ways.push_back({false, true});
  return ways;
}

Contexts taken(const Contexts& contexts, Way way, const MatchRules& rules) {
  const Contexts result = way.mirrored ? reversed_mirror_contexts(contexts) : contexts;
  if (way.reversed == way.mirrored) return result;
  return rules.rotate ? reversed_contexts(result) : Contexts(result.rowwise().reverse());
}

// The costs of all pairs of points, and the best matches through them.
class Pairing {
 public:
  Pairing(const OutlineSignature& a, const OutlineSignature& b, Way way, const MatchRules& rules)
      : closed_(a.closed), count_(a.roots.cols()), free_(rules.free_ends && !closed_) {
    require(b.roots.cols() == count_ && b.closed == closed_, "the outlines were prepared differently");
    order_ = {int(std::ceil((free_ ? kFreeSlide : kSlide) * double(count_))), kSlidePenalty};
    // Free ends are fixed ends on outlines that go on with dummy points, which match each other for nothing.
    const Index pad = padding(), size = count_ + 2 * pad;
    costs_.setZero(size, size);
    if (free_)
      costs_.middleRows(pad, count_).fill(kUnmatchedCost),
          costs_.middleCols(pad, count_).fill(kUnmatchedCost);
    auto real = costs_.block(pad, pad, count_, count_);
    real.noalias() = taken(b.roots, way, rules).transpose() * a.roots;
    real = (1.f - real.array()).max(0.f);
  }

  double cost() const { return least(costs_); }
  double cost_from_b() const { return least(costs_.transpose()); }

  // For each point of a, how far along b its partner is beyond its own number.
  Vector offsets() const {
    int shift = 0;
    if (closed_) cyclic_costs(costs_, order_).minCoeff(&shift);
    const auto partners =
        (closed_ ? match_closed(costs_, order_, shift) : match_open(costs_, order_)).partners;
    Vector offsets(count_);
    for (Index j = 0; j < count_; ++j) offsets[j] = double(partners[j + padding()] - padding() - j);
    return offsets;
  }

 private:
  Index padding() const { return free_ ? order_.band + 1 : 0; }

  double least(const MatchCosts& costs) const {
    if (closed_) return cyclic_costs(costs, order_).minCoeff();
    return match_open(costs, order_).cost * double(costs.rows()) / double(count_);
  }

  bool closed_;
  Index count_;
  bool free_;
  OrderRules order_;
  MatchCosts costs_;
};

std::pair<double, Way> best_way(const OutlineSignature& a, const OutlineSignature& b,
                                const MatchRules& rules) {
  if (comes_before(b.roots, a.roots)) return best_way(b, a, rules);
  if (!comes_before(a.roots, b.roots)) return {0, {false, false}};
  std::optional<Pairing> best;
  std::pair<double, Way> found{std::numeric_limits<double>::infinity(), {}};
  for (Way way : ways_to_try(a.either_way || b.either_way, rules)) {
    Pairing pairing(a, b, way, rules);
    if (const double cost = pairing.cost(); cost < found.first)
      found = {cost, way}, best = std::move(pairing);
  }
  // A match may skip points of the second outline but not of the first, so each takes a turn at being first.
  return {(found.first + best->cost_from_b()) / 2, found.second};
}

// Takes the steps out of whole-numbered offsets. Partners stay in order.
void smooth_offsets(Vector& offsets, bool closed) {
  const Index n = offsets.size();
  for (int pass = 0; pass < 4; ++pass) {
    const Vector before = offsets;
    for (Index j = !closed; j < n - !closed; ++j) {
      offsets[j] = (before[(j + n - 1) % n] + 2 * before[j] + before[(j + 1) % n]) / 4;
    }
  }
}

}  // namespace

OutlineSignature::OutlineSignature(const Polyline& outline, const MatchRules& rules)
    : closed(outline.closed()) {
  const Index n = rules.points;
  require(n >= 8, "matching needs at least 8 points on each outline");
  const double area = outline.signed_area() / (outline.length() * outline.length());
  either_way = !closed || std::abs(area) < kLeastArea;
  step = closed ? (area < 0 ? -1 : 1) / double(n) : 1 / double(n - 1);
  if (closed) {
    const auto& vertices = outline.vertices();
    const auto furthest = std::max_element(vertices.begin(), vertices.end(),
                                           [centre = outline.centroid()](Complex a, Complex b) {
                                             return squared(a - centre) < squared(b - centre);
                                           });
    start = outline.positions()[furthest - vertices.begin()];
  }
  const Points points = outline.at(Vector::LinSpaced(n, start, position(double(n - 1))));
  const Points directions =
      rules.rotate ? tangents_of(points, closed) : Eigen::RowVector2d(1, 0).replicate(n, 1);
  roots = shape_contexts(points, directions).cwiseSqrt();
}

double outline_distance(const OutlineSignature& a, const OutlineSignature& b, const MatchRules& rules) {
  return best_way(a, b, rules).first;
}

OutlineMatch match_outlines(const OutlineSignature& a, const OutlineSignature& b, const MatchRules& rules) {
  const auto [distance, way] = best_way(a, b, rules);
  const Index n = a.roots.cols();
  Vector offsets = a.roots == b.roots ? Vector::Zero(n) : Pairing(a, b, way, rules).offsets();
  smooth_offsets(offsets, a.closed);
  Points positions(n, 2);
  Index count = 0;
  for (Index j = 0; j < n; ++j) {
    const double partner = double(j) + offsets[j], last = double(n - 1);
    if (!a.closed && (partner < 0 || partner > last)) continue;
    positions.row(count++) << a.position(double(j)), b.position(way.reversed ? last - partner : partner);
  }
  return {distance, way.mirrored, positions.topRows(count)};
}

Eigen::MatrixXf sketches_of(const OutlineSignature& outline, const MatchRules& rules) {
  const Index n = outline.roots.cols(), bins = outline.roots.rows();
  Eigen::MatrixXf waves(n, 2 * kSketchFrequencies);
  for (Index k = 0; k < kSketchFrequencies; ++k) {
    const Eigen::ArrayXf phases =
        Eigen::ArrayXf::LinSpaced(n, 0, float(2 * kPi * double(k * (n - 1)) / double(n)));
    waves.col(k) = phases.cos(), waves.col(kSketchFrequencies + k) = phases.sin();
  }
  const std::vector<Way> ways = ways_to_try(outline.either_way, rules);
  Eigen::MatrixXf sketches(bins * kSketchFrequencies, Index(ways.size()));
  for (Index way = 0; way < sketches.cols(); ++way) {
    const Eigen::ArrayXXf powers = (taken(outline.roots, ways[way], rules) * waves).array().square();
    sketches.col(way).reshaped(bins, kSketchFrequencies) =
        (powers.leftCols(kSketchFrequencies) + powers.rightCols(kSketchFrequencies)).sqrt() / float(n);
  }
  return sketches;
}

}  // namespace mdlshape
