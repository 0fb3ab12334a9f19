#include "start/candidates.h"

#include "geometry/procrustes.h"
#include "geometry/smoothing.h"
#include "match/ordered.h"
#include "start/overlap.h"

namespace mdlshape {
namespace {

constexpr OrderRules kOrderRules{10, 0.02f};
constexpr double kPathSmoothing = 1;  // in steps
constexpr size_t kMostShifts = 6;
constexpr double kCostOfRounding = 0.01;  // about what equal shapes cost, sampled at different points

MatchCosts costs_against(const Contexts& contexts, const Template& pattern) {
  MatchCosts costs(contexts.cols(), contexts.cols());
  for (Index j = 0; j < costs.cols(); ++j)
    costs.col(j).setConstant(0.5f + 0.5f * pattern.contexts.col(j).squaredNorm());
  costs.noalias() -= contexts.transpose() * pattern.contexts;
  return costs;
}

// A match's staircase, smoothed and made to rise all the way.
Vector path_from(const Eigen::ArrayXd& places, bool closed) {
  const Eigen::ArrayXd smooth =
      smoothed(places, kPathSmoothing, closed ? Beyond::kPeriodic : Beyond::kStraight);
  return 0.95 * smooth + 0.05 * Eigen::ArrayXd::LinSpaced(kMatchSteps + 1, smooth[0], smooth[kMatchSteps]);
}

Vector path_of(const OrderedMatch& match, bool closed) {
  Eigen::ArrayXd steps(kMatchSteps + 1);
  std::copy(match.partners.begin(), match.partners.end(), steps.begin());
  if (closed) steps[kMatchSteps] = steps[0] + kMatchSteps;
  return path_from(steps / kMatchSteps, closed);
}

void add_closed(Subject& subject, int way, const Template& pattern, bool given, Candidates& found) {
  const MatchCosts costs = costs_against(subject.contexts(way), pattern);
  std::vector<int> shifts{0};
  if (!given) {
    // Shifts that lie on the flank of a better one give the same match again.
    Eigen::ArrayXf by_shift = cyclic_costs(costs, kOrderRules);
    const float best = by_shift.minCoeff();
    const Eigen::ArrayXf twice = by_shift.replicate(2, 1);
    for (shifts.clear(); shifts.size() < kMostShifts;) {
      int shift;
      const float cost = by_shift.minCoeff(&shift);
      if (cost > (shifts.size() < 2 ? 1e9 : 1.5 * best + kCostOfRounding)) break;
      constexpr int kFlank = 5;
      const bool lowest =
          cost <= twice.segment((shift + kMatchSteps - kFlank) % kMatchSteps, 2 * kFlank + 1).minCoeff();
      if (lowest) shifts.push_back(shift);
      for (int i = -kFlank * lowest; i <= kFlank * lowest; ++i)
        by_shift[(shift + i + kMatchSteps) % kMatchSteps] = 1e10;
    }
  }
  const size_t first = found.size();
  for (int shift : shifts) {
    const OrderedMatch match = match_closed(costs, kOrderRules, shift);
    Start start{way, match.cost, path_of(match, true)};
    const auto is_the_same = [&](const Start& other) {
      return std::abs(std::remainder((start.path - other.path).mean(), 1.0)) < 3.0 / kMatchSteps;
    };
    if (std::none_of(found.begin() + first, found.end(), is_the_same)) found.push_back(std::move(start));
  }
}

Start open_start(Subject& subject, int way, const Template& pattern, Ends ends) {
  if (ends == Ends::kFree) {
    const Overlap overlap = find_overlap(subject.curve(way), pattern.shape);
    return {way, overlap.cost, path_from(overlap.places, false)};
  }
  const OrderedMatch match = match_open(costs_against(subject.contexts(way), pattern), kOrderRules);
  return {way, match.cost, path_of(match, false)};
}

}  // namespace

Candidates find_candidates(Subject& subject, const Template& pattern, MatchRules rules) {
  Candidates found;
  for (int way = 0; way < (rules.reflect ? 4 : 2); ++way) {
    const bool reversed = way & kReversed, mirrored = way & kMirrored;
    if (rules.ends == Ends::kClosed) {
      // A mirror image has to be reversed to run the same way round.
      if (reversed == mirrored) add_closed(subject, way, pattern, rules.given, found);
    } else if (!(rules.given && reversed)) {
      found.push_back(open_start(subject, way, pattern, rules.ends));
    }
  }
  std::stable_sort(found.begin(), found.end(),
                   [](const Start& a, const Start& b) { return a.cost < b.cost; });
  return found;
}

double margin_over(const Start& start, const Start& rival) {
  return (rival.cost - start.cost) / (rival.cost + start.cost + 2 * kCostOfRounding);
}

double sureness(const Candidates& candidates) {
  return candidates.size() < 2 ? 1 : margin_over(candidates[0], candidates[1]);
}

Vector shape_along(Subject& subject, const Start& start) {
  Vector shape = shape_of(subject.curve(start.way).at(start.path.head(kMatchSteps + !subject.closed())));
  normalise(shape);
  return shape;
}

double template_place(Subject& subject, const Start& start, double position) {
  const double on_curve = subject.curve(start.way).from_outline(position);
  return subject.closed() ? cyclic_place_of(start.path, on_curve) : place_of(start.path, on_curve);
}

}  // namespace mdlshape
