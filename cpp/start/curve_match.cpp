#include "start/curve_match.h"

#include "geometry/procrustes.h"
#include "geometry/smoothing.h"
#include "start/overlap.h"

namespace mdlshape {
namespace {

// Steps by which a match may stray from even spacing. With half as many, results jump when the input changes.
constexpr int kMatchBand = 10;
// For each step of straying. Shape alone hardly depends on it, but guidance by images errs 30% to 40% more at
// half or twice as much.
constexpr float kStretchCost = 0.02f;
// The share of even spacing that is blended into a path, so that it rises strictly and can be inverted.
constexpr double kEvenShare = 0.05;
// In steps. It takes out the staircase of a match. Half or twice as much costs cut outlines 10% in error.
constexpr double kPathSmoothing = 1;
// Unrelated profiles cost about as much as a poor match of shapes. At half or twice this weight, guidance by
// images errs 40% to 70% more.
constexpr double kImageWeight = 0.08 * kMatchSteps;
// Starts that are matched in full. With half as many, the right one is sometimes not among them.
constexpr size_t kMostShifts = 6;
// A start whose bound is this share above the best is not matched. It saves time, and changes little.
constexpr float kMostExtraCost = 0.5f;
// Matches within three steps of each other end in the same marks, so only the first is kept.
constexpr double kSameMatch = 3.0 / kMatchSteps;

using SharedCosts = std::shared_ptr<const MatchCosts>;

SharedCosts costs_against(const Contexts& contexts, const CurveTemplate& reference) {
  return std::make_shared<const MatchCosts>(hellinger_costs(contexts, reference.contexts));
}

// What the partners are chosen by. Without images it is the shape's own costs, not a copy.
SharedCosts with_images(const SharedCosts& costs, const MatchCosts& by_image) {
  return by_image.size() > 0 ? std::make_shared<const MatchCosts>(*costs + by_image) : costs;
}

// The images may have chosen the partners, but the cost that is kept is that of the shape.
CurveMatch match_from(OrderedMatch ordered, int orientation, bool closed, const SharedCosts& costs,
                      const MatchCosts& by_image = {}) {
  for (Index j = 0; j < by_image.cols(); ++j)
    ordered.cost -=
        by_image(closed ? cyclic_step(ordered.partners[j]) : ordered.partners[j], j) / float(by_image.cols());
  Eigen::ArrayXd steps(kMatchSteps + 1);
  std::copy(ordered.partners.begin(), ordered.partners.end(), steps.begin());
  if (closed) steps[kMatchSteps] = steps[0] + kMatchSteps;
  return {orientation, std::max(ordered.cost, 0.f), path_from(steps / kMatchSteps, closed), false, costs};
}

CurveMatch held_match(const SharedCosts& costs, int orientation, int shift) {
  CurveMatch match =
      match_from(match_closed(*costs, {kHeldReach, kStretchCost}, shift), orientation, true, costs);
  match.held = true;
  return match;
}

CurveMatch open_match(PreparedCurve& prepared, int orientation, const CurveTemplate& reference) {
  if (reference.ends == Ends::kFree) {
    const Overlap overlap = find_overlap(prepared.curve(orientation), reference.shape);
    return {orientation, overlap.cost, path_from(overlap.places, false)};
  }
  const SharedCosts costs = costs_against(prepared.contexts(orientation), reference);
  const MatchCosts by_image = profile_costs(prepared, orientation, reference, kImageWeight);
  return match_from(match_open(*with_images(costs, by_image), {kMatchBand, kStretchCost}), orientation, false,
                    costs, by_image);
}

// The best two, and any others that cost little more. Those on the flank of a better one give its match
// again.
std::vector<int> cheapest_shifts(const Eigen::ArrayXf& by_shift) {
  constexpr int kFlank = kMatchBand / 2;
  using Shifts = Eigen::Array<float, kMatchSteps, 1>;
  Eigen::Array<float, kMatchSteps + 2 * kFlank, 1> round;
  round << by_shift.tail<kFlank>(), by_shift, by_shift.head<kFlank>();
  Shifts nearby = by_shift;
  for (int k = 0; k <= 2 * kFlank; ++k) nearby = nearby.min(Shifts::Map(round.data() + k));
  std::vector<int> shifts;
  for (int shift = 0; shift < kMatchSteps; ++shift) {
    if (by_shift[shift] > nearby[shift]) continue;
    shifts.push_back(shift);
    shift += kFlank;  // where equal costs would give the same match
  }
  std::stable_sort(shifts.begin(), shifts.end(), [&](int a, int b) { return by_shift[a] < by_shift[b]; });
  const float most = (1 + kMostExtraCost) * by_shift[shifts[0]] + float(kLeastMatchCost);
  while (shifts.size() > 2 && (shifts.size() > kMostShifts || by_shift[shifts.back()] > most))
    shifts.pop_back();
  return shifts;
}

}  // namespace

CurveMatches::CurveMatches(PreparedCurve& prepared, const CurveTemplate& reference, bool flipped, bool given)
    : prepared_(&prepared), orientation_(flipped ? kMirrored : 0) {
  if (reference.closed()) {
    if (flipped) orientation_ |= kReversed;  // so that it runs the same way round
    find_closed(reference, given);
  } else {
    add(reference, open_match(prepared, orientation_, reference));
    if (!given) add(reference, open_match(prepared, orientation_ | kReversed, reference));
  }
  std::stable_sort(matches_.begin(), matches_.end(),
                   [](const CurveMatch& a, const CurveMatch& b) { return a.cost < b.cost; });
  found_ = matches_.size();
}

void CurveMatches::find_closed(const CurveTemplate& reference, bool given) {
  context_costs_ = costs_against(prepared_->contexts(orientation_), reference);
  const MatchCosts by_image = profile_costs(*prepared_, orientation_, reference, kImageWeight);
  const SharedCosts costs = with_images(context_costs_, by_image);
  std::vector<int> shifts{0};
  if (!given) {
    costs_by_shift_ = cyclic_bounds(*costs, kStretchCost);
    shifts = cheapest_shifts(costs_by_shift_);
    // They are kept as a bound on the cost of the shape, which the images' share would spoil.
    if (by_image.size() > 0) costs_by_shift_ -= costs_by_shift_.minCoeff();
  }
  for (int shift : shifts)
    add(reference, match_from(match_closed(*costs, {kMatchBand, kStretchCost}, shift), orientation_, true,
                              context_costs_, by_image));

  if (given) return;
  const auto hold = [&](double position, double place) {
    const double shift = prepared_->curve(orientation_).from_outline(position) - place;
    add(reference, held_match(context_costs_, orientation_, cyclic_step(std::lround(shift * kMatchSteps))));
  };
  const auto meets_anchors = [](const CurveMatch& match) { return match.anchor_miss == 0; };
  if (std::none_of(matches_.begin(), matches_.end(), meets_anchors))
    hold(prepared_->anchors[0].position, prepared_->anchors[0].place);
  const auto meets_landmarks = [](const CurveMatch& match) { return match.landmark_miss < kSameMatch; };
  if (std::any_of(matches_.begin(), matches_.end(), meets_landmarks)) return;
  Index l = 0;
  while (std::isnan(prepared_->landmarks()[l] + reference.landmarks[l])) ++l;
  hold(prepared_->landmarks()[l], reference.landmarks[l]);
}

void CurveMatches::add_turned(const CurveTemplate& reference, double turn, double most_cost) {
  if (costs_by_shift_.size() == 0) return;
  const auto miss = [&](const CurveMatch& match) { return wrapped(turn - turn_of(match.factor)); };
  const CurveMatch& nearest = *std::min_element(matches_.begin(), matches_.end(), [&](auto& a, auto& b) {
    return std::abs(miss(a)) < std::abs(miss(b));
  });
  if (std::abs(miss(nearest)) < kSameMatch) return;
  // The curve runs anticlockwise, so on a round one a step along it is a step of the turn.
  const int shift = cyclic_step(std::lround((nearest.path.mean() - 0.5 + miss(nearest)) * kMatchSteps));
  if (costs_by_shift_[shift] > most_cost) return;
  add(reference, held_match(context_costs_, orientation_, shift));
}

void CurveMatches::add(const CurveTemplate& reference, CurveMatch match) {
  const auto is_the_same = [&](const CurveMatch& other) {
    return distance_between(match, other) < kSameMatch;
  };
  if (std::any_of(matches_.begin(), matches_.end(), is_the_same)) return;
  describe_match(*prepared_, reference, match);
  matches_.push_back(std::move(match));
}

Vector path_from(const Eigen::ArrayXd& places, bool closed) {
  const Eigen::ArrayXd smooth =
      smoothed(places, kPathSmoothing, closed ? Boundary::kPeriodic : Boundary::kStraight);
  return (1 - kEvenShare) * smooth +
         kEvenShare * Eigen::ArrayXd::LinSpaced(kMatchSteps + 1, smooth[0], smooth[kMatchSteps]);
}

void describe_match(PreparedCurve& prepared, const CurveTemplate& reference, CurveMatch& match) {
  const SmoothCurve& curve = prepared.curve(match.orientation);
  Vector shape = shape_along(prepared, match);
  const Index points = shape.size() / 2;
  match.centre = curve.frame()({shape.head(points).mean(), shape.tail(points).mean()});
  const Complex scale = curve.frame().factor * (normalise(shape) / std::sqrt(double(points)));
  match.radius = std::abs(scale);
  match.factor = scale * inner(reference.shape, shape);
  match.start = curve.closed() ? place_along(curve, match.path, 0) : 0;
  const Index first = cyclic_step(std::lround(match.start * kMatchSteps));
  match.bearing = turn_of(scale * Complex(shape[first], shape[points + first]));
  match.backwards = curve.backwards();
  if (is_guided(prepared, reference))
    match.likeness = std::max(profile_along(prepared, match).cwiseProduct(reference.profile).sum(), 0.0);
  const auto miss = [&](double position, double place) {
    const double apart = place_along(curve, match.path, position) - place;
    return std::abs(curve.closed() ? wrapped(apart) : apart);
  };
  match.landmark_miss = match.anchor_miss = 0;
  for (Index l = 0; l < reference.landmarks.size(); ++l) {
    if (!std::isnan(reference.landmarks[l] + prepared.landmarks()[l]))
      match.landmark_miss += miss(prepared.landmarks()[l], reference.landmarks[l]);
  }
  for (const Anchor& anchor : prepared.anchors)
    match.anchor_miss += std::max(miss(anchor.position, anchor.place) - anchor.slack, 0.0);
}

double distance_between(const CurveMatch& a, const CurveMatch& b) {
  return a.orientation != b.orientation ? 0.5 : std::abs(wrapped((a.path - b.path).mean()));
}

Vector shape_along(PreparedCurve& prepared, const CurveMatch& match) {
  return shape_of(
      prepared.curve(match.orientation).at(match.path.head(points_along(kMatchSteps, prepared.closed()))));
}

Matrix profile_along(PreparedCurve& prepared, const CurveMatch& match) {
  Eigen::ArrayXXf values, slopes;
  prepared.profile(match.orientation).sample(match.path, values, slopes);
  return values.matrix().cast<double>().normalized();
}

MatchCosts profile_costs(PreparedCurve& prepared, int orientation, const CurveTemplate& reference,
                         double weight) {
  if (!is_guided(prepared, reference)) return {};
  const Index n = points_along(kMatchSteps, reference.closed());
  const CurveMatch straight{orientation, 0, Vector::LinSpaced(kMatchSteps + 1, 0, 1)};
  const Eigen::MatrixXf own = profile_along(prepared, straight).topRows(n).cast<float>(),
                        wanted = reference.profile.topRows(n).cast<float>();
  MatchCosts costs = -2 * own * wanted.transpose();
  costs.colwise() += own.rowwise().squaredNorm().eval();
  costs.rowwise() += wanted.rowwise().squaredNorm().transpose().eval();
  return costs * float(weight / 2);
}

double place_along(const SmoothCurve& curve, const Vector& path, double position) {
  const double on_curve = curve.from_outline(position);
  return curve.closed() ? cyclic_place_of(path, on_curve) : place_of(path, on_curve);
}

}  // namespace mdlshape
