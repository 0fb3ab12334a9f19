#include "start/soft_path.h"

namespace mdlshape {
namespace {

// Point j of the template goes with point j + shift + offset of the curve. Lane kCentre has offset 0.
constexpr int kLanes = 32, kCentre = 15;
using Band = Eigen::Array<float, kLanes, 1>;
using BandCosts = Eigen::ArrayXXf;  // (kLanes, points)

// The odds of each step by which the offset changes from a point to the next.
constexpr float kChange = 0.15f;
constexpr float kMostPointCost = 25;  // in nats, which keeps products within single precision
// How many times the best path's cost a tangent may miss by. At half of it, noise adds 4% to the error.
constexpr float kTangentTemperature = 3;
// A miss of about four degrees. It keeps the weight of the tangents finite on equal shapes.
constexpr float kLeastTangentCost = 0.003f;
// Were this many values of a profile independent, its costs would be log likelihoods.
constexpr double kProfileNats = 150;

// As (1 + x / 256)^256, which is several times as fast, and is 2% low at x = -3.
Band rough_exp(const Band& x) {
  Band power = 1 + x * (1.f / 256);
  for (int squarings = 0; squarings < 8; ++squarings) power = power.square();
  return power;
}

// The least mean cost of a point, where the offset may change as in mean_offsets, but for nothing.
float least_cost(const BandCosts& costs) {
  Eigen::Array<float, kLanes + 4, 1> totals;
  totals.setConstant(1e30f);
  totals.segment<kLanes>(3).setZero();
  for (Index j = 0; j < costs.cols(); ++j) {
    Band least = totals.head<kLanes>();
    for (int from = 1; from <= 4; ++from) least = least.min(Band(totals.segment<kLanes>(from)));
    totals.segment<kLanes>(3) = least + costs.col(j).head<kLanes>();
  }
  return totals.minCoeff() / float(costs.cols());
}

// By the forward and backward passes, each with a run-up if closed. The offset may fall by 1, or rise by up
// to 3. It stays within `reach`.
Eigen::ArrayXd mean_offsets(const BandCosts& costs, int reach, bool closed) {
  const Index n = costs.cols(), run_up = closed ? n / 3 : 0;
  const Band offsets = Band::LinSpaced(-kCentre, kLanes - 1 - kCentre),
             barred = 1e6f * (offsets.abs() > float(reach)).cast<float>();
  Eigen::Array<float, kLanes, Eigen::Dynamic> likelihoods(kLanes, n);
  for (Index j = 0; j < n; ++j) {
    const Band own = costs.col(j).head<kLanes>() + barred;
    likelihoods.col(j) = rough_exp((own.minCoeff() - own).max(-kMostPointCost));
  }
  auto joint = likelihoods;
  // The two passes take turns, so that neither waits for its own last step.
  constexpr Index kMargin = 8;
  Eigen::Array<float, kLanes + 2 * kMargin, 2> padded = decltype(padded)::Zero();
  const auto take_step = [&](Index step, Index way) {
    float* state = &padded(kMargin, way < 0 ? 1 : 0);
    const auto moved = [&](Index by) { return Band::Map(state - by); };
    const Index along = step < 0 ? step + n : step, j = way > 0 ? along : n - 1 - along;
    Band reached;
    if (step > -run_up) {
      reached =
          moved(0) + kChange * (moved(1) + moved(-1) + kChange * (moved(2 * way) + kChange * moved(3 * way)));
      reached = reached * (1 / moved(0).sum()) + 1e-12f;
    } else {
      reached = (1 - offsets.abs()).max(closed ? 1 : 1e-12f);
    }
    if (step >= 0) joint.col(j) *= reached;
    moved(0) = reached * likelihoods.col(j);
  };
  for (Index step = -run_up; step < n; ++step) {
    take_step(step, 1);
    take_step(step, -1);
  }
  Eigen::ArrayXd means(n);
  for (Index next = 0; next < n; next += kPacket) {
    const Index first = std::min(next, n - kPacket);
    Packet sum = Packet::Zero(), moment = sum;
    for (Index lane = 0; lane < kLanes; lane += kPacket) {
      const PacketSquare odds = gathered([&](Index j) { return &joint(lane, first + j); });
      for (Index k = 0; k < kPacket; ++k) moment += sum += odds.col(k);
    }
    means.segment<kPacket>(first) = Packet(kLanes - kCentre - moment / sum).cast<double>();
  }
  return means;
}

// One less the cosine of the angle between each tangent of the curve and each of the template, once turned.
MatchCosts tangent_costs(const Points& own, const Points& wanted, bool closed, std::complex<float> turn) {
  const auto directions_of = [&](const Points& points) {
    Eigen::ArrayX2f tangents = tangents_of(points, closed).cast<float>();
    tangents.colwise() *=
        Eigen::ArrayXf((tangents.col(0).square() + tangents.col(1).square() + 1e-30f).rsqrt());
    return tangents;
  };
  const Eigen::ArrayX2f from = directions_of(own), to = directions_of(wanted);
  MatchCosts costs(own.rows(), own.rows());
  for (Index j = 0; j < costs.cols(); ++j) {
    const std::complex<float> along = turn * std::complex<float>(to(j, 0), to(j, 1));
    costs.col(j) = 1 - along.real() * from.col(0) - along.imag() * from.col(1);
  }
  return costs;
}

}  // namespace

void soften_path(PreparedCurve& prepared, const CurveTemplate& reference, const AnglePrior& turns,
                 CurveMatch& match) {
  if (reference.ends == Ends::kFree) return;
  const bool closed = reference.closed();
  const int shift = closed ? int(std::lround((match.path.mean() - 0.5) * kMatchSteps)) : 0;
  const Index points = points_along(kMatchSteps, closed);
  const auto band_of = [&](const MatchCosts& costs) { return diagonal_band(costs, shift - kCentre, kLanes); };
  const auto follow_costs = [&](const BandCosts& costs) {
    Eigen::ArrayXd steps = Eigen::ArrayXd::LinSpaced(kMatchSteps + 1, shift, shift + kMatchSteps);
    steps.head(points) += mean_offsets(costs, match.held ? kHeldReach : kCentre, closed);
    if (!closed) steps[0] = 0;
    steps[kMatchSteps] = steps[0] + kMatchSteps;
    for (Index j = 1; j <= kMatchSteps; ++j)
      steps[j] = std::clamp(steps[j], steps[j - 1], steps[0] + kMatchSteps);
    match.path = path_from(steps / kMatchSteps, closed);
    describe_match(prepared, reference, match);
  };
  BandCosts contexts = band_of(*match.context_costs);
  contexts *= float(std::exp(-match.log_cost()));
  if (is_guided(prepared, reference)) {
    contexts += band_of(profile_costs(prepared, match.orientation, reference,
                                      kProfileNats * match.likeness / match.profile_residual()));
  }
  const double leeway = std::max(std::abs(wrapped(turn_of(match.factor) - turns.centre)), turns.spread);
  // Tangents need the turn, which must not come from the best path either.
  follow_costs(contexts);

  const SmoothCurve& curve = prepared.curve(match.orientation);
  const Points own = curve.at(Vector::LinSpaced(kMatchSteps + 1, 0, 1).head(points));
  const std::complex<float> turn = std::polar(1.f, float(std::arg(match.factor / curve.frame().factor)));
  const BandCosts tangents = band_of(tangent_costs(own, points_of(reference.shape), closed, turn));
  contexts += tangents * (1 / (kTangentTemperature * (least_cost(tangents) + kLeastTangentCost)));
  follow_costs(contexts);
  if (!closed || turns.is_uniform()) return;
  const double miss = wrapped(turn_of(match.factor) - turns.centre);
  match.path.array() += std::clamp(miss, -leeway, leeway) - miss;
}

}  // namespace mdlshape
