#include "start/registration.h"

#include <algorithm>

#include "start/soft_path.h"

namespace mdlshape {
namespace {

// In a pose, eight loose points weigh as much as a curve, which has about that many free coordinates.
constexpr double kPointWeight = 0.125;
// For a correction, which outweighs all else.
constexpr double kAnchorNats = 1e5;
// Nats for each unit of the log residual of the Procrustes fit of all parts. It is a usual curve's sharpness.
constexpr double kLayoutSharpness = 8;
// Keeps that logarithm finite where the parts lie exactly alike.
constexpr double kLeastLayoutResidual = 1e-3;
// Half the number of independent values in a profile, roughly.
constexpr double kImageSharpness = 20;

// The sums of a Procrustes fit of the template to a specimen, over the parts that both have.
struct PoseSums {
  Complex template_centre = 0, centre = 0, product = 0;
  double template_squares = 1e-300, squares = 1e-300;

  Similarity pose() const {
    const Complex factor = std::polar(std::sqrt(squares / template_squares), std::arg(product));
    return {factor, centre - factor * template_centre};
  }
  double residual() const { return std::max(1 - squared(product) / squares / template_squares, 0.0); }
};

// Of the loose points and the curves' centres alone.
PoseSums layout_sums(const Template& reference, const Specimen& specimen, const Registration& registration) {
  const auto for_each_pair = [&](auto visit) {
    for (size_t c = 0; c < reference.curves.size(); ++c) {
      if (registration.curves[c] && reference.curves[c].radius > 0)
        visit(1.0, reference.curves[c].centre, registration.curves[c]->centre);
    }
    for (Index k = 0; k < reference.points.size(); ++k) {
      if (is_known(reference.points[k] + specimen.points[k]))
        visit(kPointWeight, reference.points[k], specimen.point(k, registration.flipped));
    }
  };
  PoseSums sums;
  double total = 0;
  for_each_pair([&](double weight, Complex from, Complex to) {
    total += weight;
    sums.template_centre += (from - sums.template_centre) * (weight / total);
    sums.centre += (to - sums.centre) * (weight / total);
  });
  for_each_pair([&](double weight, Complex from, Complex to) {
    sums.product += weight * std::conj(from - sums.template_centre) * (to - sums.centre);
    sums.template_squares += weight * squared(from - sums.template_centre);
    sums.squares += weight * squared(to - sums.centre);
  });
  return sums;
}

PoseSums whole_sums(const Template& reference, const Specimen& specimen, const Registration& registration) {
  PoseSums sums = layout_sums(reference, specimen, registration);
  for (size_t c = 0; c < reference.curves.size(); ++c) {
    const double radius = reference.curves[c].radius;
    if (!registration.curves[c] || radius == 0) continue;
    sums.product += radius * registration.curves[c]->factor;
    sums.template_squares += radius * radius;
    sums.squares += std::pow(registration.curves[c]->radius, 2);
  }
  return sums;
}

double shape_length_of(const CurveMatch& match, const CurveTemplate& reference) {
  return reference.sharpness * match.log_cost();
}

double length_of(const CurveMatch& match, const CurveTemplate& reference, const TracingConvention& tracing,
                 double turn) {
  const double length = shape_length_of(match, reference) + match.landmark_miss / reference.landmark_spread +
                        kAnchorNats * match.anchor_miss + tracing.length(match) +
                        reference.twist.length(turn_of(match.factor) - turn);
  return match.likeness > 0 ? length + kImageSharpness * std::log(match.profile_residual()) : length;
}

// The curve that tells most of the pose: the one that matches in the fewest ways, and of those the largest.
std::optional<size_t> leading_curve(const std::vector<CurveMatches>& curves, const Template& reference) {
  std::optional<size_t> lead;
  const auto rank = [&](size_t c) {
    const double radius = reference.curves[c].radius;
    return std::tuple(radius == 0, std::max<size_t>(curves[c].found(), 2), -radius);
  };
  for (size_t c = 0; c < curves.size(); ++c) {
    if (curves[c].found() > 0 && (!lead || rank(c) < rank(*lead))) lead = c;
  }
  return lead;
}

}  // namespace

SpecimenMatches::SpecimenMatches(Specimen& specimen, const Template& reference, MatchRules rules)
    : specimen_(&specimen) {
  for (bool flipped : {false, true}) {
    if (!may_take(flipped, rules)) continue;
    sides_[flipped].resize(reference.curves.size());
    for (size_t c = 0; c < reference.curves.size(); ++c) {
      if (specimen.curves[c])
        sides_[flipped][c] = {*specimen.curves[c], reference.curves[c], flipped, rules.given};
    }
  }
}

Registrations SpecimenMatches::rank(const Template& reference, const Conventions& conventions,
                                    MatchRules rules) {
  Registrations found;
  for (bool flipped : {false, true}) {
    if (may_take(flipped, rules)) rank_side(reference, conventions[flipped], flipped, found);
  }
  std::stable_sort(found.begin(), found.end(),
                   [](const Registration& a, const Registration& b) { return a.length < b.length; });
  return found;
}

// A pose is proposed by each match of the leading curve, by how the parts lie, and by the convention.
void SpecimenMatches::rank_side(const Template& reference, const SideConventions& conventions, bool flipped,
                                Registrations& found) {
  std::vector<CurveMatches>& curves = sides_[flipped];
  for (CurveMatches& matches : curves) matches.drop_turned();
  if (const auto lead = leading_curve(curves, reference)) {
    for (size_t m = 0; m < curves[*lead].found(); ++m) {
      const double turn = turn_of(curves[*lead].all()[m].factor) - reference.curves[*lead].twist.centre;
      found.push_back(at_turn(reference, conventions, flipped, turn, std::pair(*lead, m)));
    }
  } else {
    found.push_back(at_turn(reference, conventions, flipped, 0, {}));
    return;
  }
  if (reference.has_layout()) {
    const double turn = turn_of(layout_sums(reference, *specimen_, found.back()).product);
    found.push_back(at_turn(reference, conventions, flipped, turn, {}));
  }
  if (!conventions.turn.is_uniform())
    found.push_back(at_turn(reference, conventions, flipped, conventions.turn.centre, {}));
}

// Each curve takes its best match for this turn of the specimen, but one may be `held` to a given match.
Registration SpecimenMatches::at_turn(const Template& reference, const SideConventions& conventions,
                                      bool flipped, double turn,
                                      std::optional<std::pair<size_t, size_t>> held) {
  std::vector<CurveMatches>& curves = sides_[flipped];
  const auto length = [&](size_t c, const CurveMatch& match) {
    return length_of(match, reference.curves[c], conventions.curves[c], turn);
  };
  Registration result{flipped, std::vector<std::optional<CurveMatch>>(curves.size())};
  for (size_t c = 0; c < curves.size(); ++c) {
    if (curves[c].found() == 0) continue;
    if (held && held->first == c) {
      result.curves[c] = curves[c].all()[held->second];
      continue;
    }
    const CurveTemplate& own = reference.curves[c];
    const double at_stake = own.twist.length(own.twist.centre + 0.5) - own.twist.length(own.twist.centre);
    if (at_stake > 0) {
      const double most_cost = std::exp(curves[c].all()[0].log_cost() + at_stake / own.sharpness);
      curves[c].add_turned(own, turn + own.twist.centre, most_cost);
    }
    result.curves[c] = *std::min_element(curves[c].all().begin(), curves[c].all().end(),
                                         [&](auto& a, auto& b) { return length(c, a) < length(c, b); });
  }

  const PoseSums sums = whole_sums(reference, *specimen_, result);
  result.pose = sums.pose();
  turn = turn_of(sums.product);
  double present = 0;
  for (size_t c = 0; c < curves.size(); ++c) {
    if (!result.curves[c]) continue;
    const CurveMatch& match = *result.curves[c];
    const double own = length(c, match);
    result.misfit += (match.cost - result.misfit) / ++present;
    result.shape_length += shape_length_of(match, reference.curves[c]);
    result.length += own;
    for (const CurveMatch& other : curves[c].all()) {
      if (reference.has_layout() && distance_between(match, other) > kDistinctMatch)
        result.margin = std::min(result.margin, length(c, other) - own);
    }
  }
  double layout_length = 0;
  if (reference.has_layout()) {
    layout_length = kLayoutSharpness * std::log(sums.residual() + kLeastLayoutResidual);
    result.misfit += sums.residual();
  }
  result.shape_length += layout_length;
  result.length += layout_length + conventions.length(turn);
  return result;
}

void soften_paths(Specimen& specimen, const Template& reference, const Conventions& conventions,
                  Registration& registration) {
  for (size_t c = 0; c < reference.curves.size(); ++c) {
    if (!registration.curves[c]) continue;
    AnglePrior turns = conventions[registration.flipped].turn;
    if (reference.has_layout()) {
      turns = reference.curves[c].twist;
      turns.centre += turn_of(registration.pose.factor);
    }
    soften_path(*specimen.curves[c], reference.curves[c], turns, *registration.curves[c]);
  }
}

bool differ(const Registration& a, const Registration& b) {
  for (size_t c = 0; c < a.curves.size(); ++c) {
    if (a.curves[c] && distance_between(*a.curves[c], *b.curves[c]) > kDistinctMatch) return true;
  }
  return a.flipped != b.flipped;
}

double log_odds_of_best(const Registrations& ranked) {
  for (const Registration& other : ranked) {
    if (differ(ranked[0], other)) return std::min(other.length - ranked[0].length, ranked[0].margin);
  }
  return ranked[0].margin;
}

}  // namespace mdlshape
