#include "start/set_registration.h"

#include <Eigen/Eigenvalues>

#include "geometry/procrustes.h"
#include "support/spread.h"

namespace mdlshape {
namespace {

// Nats for each unit of log cost. Within these, shape is neither ignored nor beyond any convention's reach.
constexpr double kLeastSharpness = 4, kMostSharpness = 30;
// Keeps the sharpness finite where all margins are equal, as on copies of one shape.
constexpr double kLeastMarginVariance = 0.01;
// What it costs to state that most curves were traced one way, beyond the cost of stating their share.
constexpr double kShareNats = 2;
// The share of specimens that break a convention which people try to keep.
constexpr double kUsualStrayShare = 0.1;
// A convention on trial is narrower than a usual one and allows no strays, so that it turns every specimen.
constexpr double kImposedSpread = 0.04, kNearlyNever = 1e-6;
// In turns: about 25 degrees, by which things that are laid out alike by hand still differ.
constexpr double kUsualSpread = 0.07;
// Where a curve matches in m ways, one lies within 1 / m of any angle, which saves ln m nats by chance.
// At twice this charge, true conventions are missed and specimens go astray.
constexpr double kSavedByChance = 1;
// A template that shape alone has made overrates the matches that made it, so its odds count for this much.
constexpr double kCautiousShare = 1.0 / 3;

std::vector<Registration> best_of(const std::vector<Registrations>& rankings) {
  std::vector<Registration> best;
  for (const Registrations& ranked : rankings) best.push_back(ranked[0]);
  return best;
}

// The turns of one side's specimens, and for each curve their starts and how many run backwards.
struct ObservedLayouts {
  std::vector<double> turns;
  std::vector<std::vector<double>> starts, bearings;
  std::vector<double> backwards;

  ObservedLayouts(const std::vector<Registration>& registrations, bool flipped)
      : starts(registrations[0].curves.size()), bearings(starts.size()), backwards(starts.size()) {
    for (const Registration& one : registrations) {
      if (one.flipped != flipped) continue;
      turns.push_back(turn_of(one.pose.factor));
      for (size_t c = 0; c < starts.size(); ++c) {
        if (!one.curves[c]) continue;
        starts[c].push_back(one.curves[c]->start);
        bearings[c].push_back(one.curves[c]->bearing);
        if (one.curves[c]->backwards) ++backwards[c];
      }
    }
  }

  // A start that lies the same way from the centre on every specimen, as at the top of a mask, tells nothing
  // that the pose does not.
  bool starts_are_informative(const Template& reference, size_t c) const {
    return reference.curves[c].closed() && !starts[c].empty() && fit_angle_prior(bearings[c], 0).is_uniform();
  }
};

double length_under(const Conventions& conventions, const Registration& one) {
  double length = conventions[one.flipped].length(turn_of(one.pose.factor));
  for (size_t c = 0; c < one.curves.size(); ++c) {
    if (one.curves[c]) length += conventions[one.flipped].curves[c].length(*one.curves[c]);
  }
  return length;
}

double fit_share(double ones, double count) {
  const bool pays =
      count * (std::log(2) - entropy(ones / std::max(count, 1.0))) > 0.5 * std::log(count + 1) + kShareNats;
  return pays ? expected_share(ones, count) : 0.5;
}

AnglePrior fit_turn(const std::vector<double>& turns, Layouts layouts) {
  if (layouts == Layouts::kAny) return {};
  const AnglePrior fitted = fit_angle_prior(turns, kSavedByChance);
  // A small set is too little evidence for a common pose, so impose one if the user has stated it.
  if (layouts == Layouts::kAlike && fitted.is_uniform() && !turns.empty())
    return {densest(turns, true), kUsualSpread, expected_share(0, double(turns.size()))};
  return fitted;
}

Conventions fit_conventions(const SetRegistration& set, const std::vector<Registration>& registrations) {
  const size_t curves = set.reference.curves.size();
  Conventions conventions = no_conventions(curves);
  for (bool flipped : {false, true}) {
    const ObservedLayouts observed(registrations, flipped);
    SideConventions& side = conventions[flipped];
    for (size_t c = 0; c < curves; ++c) {
      if (set.rules.layouts != Layouts::kAny && observed.starts_are_informative(set.reference, c))
        side.curves[c].start = fit_angle_prior(observed.starts[c], kSavedByChance);
      side.curves[c].backwards_share = fit_share(observed.backwards[c], double(observed.starts[c].size()));
    }
    side.turn = fit_turn(observed.turns, set.rules.layouts);
    side.share = expected_share(double(observed.turns.size()), double(registrations.size()));
  }
  return conventions;
}

// If the margins of the right matches over their rivals are normal, a margin's log odds are this many times
// it. Their mean is first lowered by half a deviation, since the template was made from the winners.
double fit_sharpness(const SetRegistration& set, size_t c) {
  std::vector<double> margins;
  for (size_t i = 0; i < set.matches.size(); ++i) {
    const Registration& best = set.rankings[i][0];
    const CurveMatches& others = set.matches[i].curves(best.flipped)[c];
    for (size_t m = 0; m < others.found(); ++m) {
      if (distance_between(*best.curves[c], others.all()[m]) < kDistinctMatch) continue;
      margins.push_back(others.all()[m].log_cost() - best.curves[c]->log_cost());
      break;
    }
  }
  if (margins.size() < 2) return set.reference.curves[c].sharpness;
  const auto [mean, deviation] = mean_spread(margins);
  return std::clamp((2 * mean - deviation) / (deviation * deviation + kLeastMarginVariance), kLeastSharpness,
                    kMostSharpness);
}

// (coordinates, specimens): a few points of each curve, and the loose points, in the template's frame at unit
// size and less their mean. What is missing lies where the template has it.
Matrix deviations_of(const SetRegistration& set) {
  const Template& reference = set.reference;
  const Index stride = reference.curves.size() > 2 ? 16 : 4, each = kMatchSteps / stride;
  Eigen::ArrayXcd points(each * Index(reference.curves.size()) + reference.points.size());
  Matrix shapes(2 * points.size(), set.specimens.size());
  for (size_t i = 0; i < set.specimens.size(); ++i) {
    const Registration& best = set.rankings[i][0];
    Index row = 0;
    for (size_t c = 0; c < reference.curves.size(); ++c, row += each) {
      if (!best.curves[c]) {
        const Points mean = reference.curves[c].points();
        for (Index k = 0; k < each; ++k) points[row + k] = {mean(k * stride + 1, 0), mean(k * stride + 1, 1)};
        continue;
      }
      const SmoothCurve& curve = set.specimens[i]->curves[c]->curve(best.curves[c]->orientation);
      const Points own = curve.at(Vector(best.curves[c]->path(Eigen::seqN(1, each, stride))));
      for (Index k = 0; k < each; ++k)
        points[row + k] = best.pose.undo(curve.frame()({own(k, 0), own(k, 1)}));
    }
    for (Index k = 0; k < reference.points.size(); ++k) {
      const Complex point = best.pose.undo(set.specimens[i]->point(k, best.flipped));
      points[row + k] = is_known(point) ? point : is_known(reference.points[k]) ? reference.points[k] : 0;
    }
    shapes.col(i) << points.real(), points.imag();
    normalise(shapes.col(i));
  }
  return shapes.colwise() - Vector(shapes.rowwise().mean());
}

}  // namespace

void SetRegistration::match() {
  matches.resize(specimens.size());
  rankings.resize(specimens.size());
  work->for_blocks(Index(specimens.size()), kSpecimensPerBlock, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      matches[i] = {*specimens[i], reference, rules};
      rankings[i] = matches[i].rank(reference, conventions, rules);
    }
  });
}

void SetRegistration::rank() {
  work->for_blocks(Index(specimens.size()), 4 * kSpecimensPerBlock, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) rankings[i] = matches[i].rank(reference, conventions, rules);
  });
}

void SetRegistration::average(bool with_conventions) {
  std::vector<Registration> best = best_of(rankings);
  work->for_blocks(Index(specimens.size()), kSpecimensPerBlock, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) soften_paths(*specimens[i], reference, conventions, best[i]);
  });
  reference = mean_template(specimens, best, reference, rules.given, *work);
  if (!with_conventions) {
    conventions = no_conventions(reference.curves.size());
    return;
  }
  conventions = fit_conventions(*this, best);
  for (size_t c = 0; c < reference.curves.size(); ++c)
    reference.curves[c].sharpness = fit_sharpness(*this, c);
}

void SetRegistration::update_conventions() {
  conventions = fit_conventions(*this, best_of(rankings));
  rank();
}

Conventions SetRegistration::as_they_lie() const {
  Conventions proposed = conventions;
  for (bool flipped : {false, true}) {
    const ObservedLayouts observed(best_of(rankings), flipped);
    if (!observed.turns.empty())
      proposed[flipped].turn = {densest(observed.turns, true), kImposedSpread, kNearlyNever};
    for (TracingConvention& tracing : proposed[flipped].curves) tracing.start = {};
  }
  return proposed;
}

// Both sides are taken to run the same way against the template, as when a program has mirrored some.
Conventions SetRegistration::as_they_were_traced() const {
  Conventions proposed = no_conventions(reference.curves.size());
  const std::array<ObservedLayouts, 2> observed{ObservedLayouts(best_of(rankings), false),
                                                ObservedLayouts(best_of(rankings), true)};
  for (size_t c = 0; c < reference.curves.size(); ++c) {
    const bool backwards = 2 * (observed[0].backwards[c] + observed[1].backwards[c]) >
                           double(observed[0].starts[c].size() + observed[1].starts[c].size());
    for (bool flipped : {false, true}) {
      TracingConvention& tracing = proposed[flipped].curves[c];
      if (rules.layouts != Layouts::kAny && observed[flipped].starts_are_informative(reference, c))
        tracing.start = {densest(observed[flipped].starts[c], true), kImposedSpread, kNearlyNever};
      tracing.backwards_share = backwards ? 1 - kNearlyNever : kNearlyNever;
    }
  }
  return proposed;
}

Evidence SetRegistration::evidence_for(Conventions proposed) const {
  const auto widen = [](AnglePrior& prior) {
    if (!prior.is_uniform()) prior = {prior.centre, kUsualSpread, kUsualStrayShare};
  };
  for (SideConventions& side : proposed) {
    widen(side.turn);
    for (TracingConvention& tracing : side.curves) {
      widen(tracing.start);
      tracing.backwards_share = 0.5;
    }
  }
  Evidence evidence;
  for (const Registrations& ranked : rankings) {
    double with = 0, without = 0, by_chance = 0;
    for (const Registration& one : ranked) {
      const double weight = std::exp(kCautiousShare * (ranked[0].length - one.length));
      const double odds = std::exp(-length_under(proposed, one));
      with += weight * odds;
      without += weight;
      by_chance += odds / double(ranked.size());
    }
    evidence.over_none += std::log(with / without);
    evidence.over_candidates += std::log(with / without / by_chance);
  }
  return evidence;
}

double SetRegistration::shape_variance() const {
  return deviations_of(*this).squaredNorm() / double(specimens.size());
}

double SetRegistration::shape_length(double cut) const {
  const Matrix deviations = deviations_of(*this);
  const double count = double(deviations.cols());
  const Matrix gram = deviations.rows() < deviations.cols() ? Matrix(deviations * deviations.transpose())
                                                            : Matrix(deviations.transpose() * deviations);
  const Eigen::ArrayXd variances =
      Eigen::SelfAdjointEigenSolver<Matrix>(gram / (count * cut), Eigen::EigenvaluesOnly).eigenvalues();
  return count / 2 * (variances > 1).select(1 + variances.max(1.0).log(), variances).sum();
}

double SetRegistration::convention_length() const {
  const std::vector<Registration> best = best_of(rankings);
  const Conventions fitted = fit_conventions(*this, best);
  double length = 0;
  for (const Registration& one : best) length += length_under(fitted, one);
  return length;
}

}  // namespace mdlshape
