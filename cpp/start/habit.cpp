#include "start/habit.h"

#include "geometry/procrustes.h"
#include "support/spread.h"

namespace mdlshape {
namespace {

constexpr double kNearUsual = 0.15;   // in turns
constexpr double kMostChance = 0.27;  // random poses give 0.5 on average
constexpr double kLogOddsOfFollowing = 5;

// The rotation from the template to the outline, or the place of the outline's first vertex, in turns.
double cue_of(Cue cue, Subject& subject, const Start& start, const Template& pattern) {
  const SmoothCurve& curve = subject.curve(start.way);
  if (cue == Cue::kStart)
    return subject.closed() ? template_place(subject, start, 0) : 0.5 * curve.backwards();
  return std::arg(inner(pattern.shape, shape_along(subject, start)) * curve.pose()) / (2 * kPi);
}

// One for each candidate, or NaN. A mirror image's pose says nothing of the others'.
using Cues = std::vector<double>;

Cues cues_of(Cue cue, Subject& subject, const Candidates& candidates, const Template& pattern) {
  Cues values;
  for (const Start& start : candidates) {
    values.push_back((start.way | candidates[0].way) & kMirrored ? NAN
                                                                 : cue_of(cue, subject, start, pattern));
  }
  return values;
}

struct Nearest {
  size_t index = 0;
  double miss = 1;
};

Nearest nearest_to(double usual, const Cues& values) {
  Nearest nearest;
  for (size_t c = 0; c < values.size(); ++c) {
    if (const double miss = turns_apart(values[c], usual); miss < nearest.miss) nearest = {c, miss};
  }
  return nearest;
}

// Among some best candidates' values, the one that most outlines have a candidate near. Of a symmetric
// shape's several such values, it is the one that shape favours most often.
double usual_value(const std::vector<Cues>& cues) {
  double usual = 0, lowest = INFINITY;
  for (size_t i = 0; i < std::min<size_t>(cues.size(), 24); ++i) {
    const double guess = cues[i][0];
    double total = 0, shift = 0, followers = 0;
    for (const Cues& values : cues) {
      const Nearest nearest = nearest_to(guess, values);
      total += std::min(nearest.miss, kNearUsual) + 0.1 * (nearest.index > 0);
      if (nearest.miss > kNearUsual) continue;
      shift += std::remainder(values[nearest.index] - guess, 1.0);
      ++followers;
    }
    if (total < lowest && followers > 0)
      std::tie(lowest, usual) = std::pair(total, guess + shift / followers);
  }
  return usual;
}

// For each outline, how the candidate nearest to the usual value compares with the best of its others.
struct Tally {
  std::vector<double> chances;  // that a random pose or start would come as near
  std::vector<double> margins;  // positive where the shape agrees with the habit
  std::vector<double> sizes;    // of those margins
  std::vector<double> gains;    // the sizes of the plain differences in cost

  void add(const Candidates& candidates, const Cues& values, double usual) {
    const Nearest nearest = nearest_to(usual, values);
    const auto tries =
        std::count_if(values.begin(), values.end(), [](double value) { return !std::isnan(value); });
    if (tries > 0) chances.push_back(std::min(2 * nearest.miss * double(tries), 1.0));
    if (tries < 2 || nearest.miss > kNearUsual) return;
    size_t rival = 0;
    while (rival == nearest.index || std::isnan(values[rival])) ++rival;
    margins.push_back(margin_over(candidates[nearest.index], candidates[rival]));
    sizes.push_back(std::abs(margins.back()));
    gains.push_back(std::abs(candidates[nearest.index].cost - candidates[rival].cost));
  }
};

// Margins lie about +centre where an outline follows the habit, and about -centre where it does not. They may
// form no two such clusters but one about zero, as when grains are wider now at one end and now at the other.
// Their sizes then have a mean of 1.3 deviations if normal, and 1.7 if uniform.
double margin_to_overrule(const Tally& tally) {
  const Spread together = mean_spread(tally.margins), apart = mean_spread(tally.sizes),
               gain = mean_spread(tally.gains);
  const bool two_clusters = apart.centre > 0.1 && gain.centre > 2.5 * gain.deviation;
  const Spread cluster = two_clusters ? apart : together;
  const double log_odds =
      kLogOddsOfFollowing * (two_clusters ? std::max(together.centre / apart.centre, 0.0) : 1);
  const double variance = cluster.deviation * cluster.deviation + 1e-4;
  return std::min(log_odds * variance / (2 * std::max(cluster.centre, 1e-6)), 1.0);
}

struct Weighed {
  Habit habit;
  double support = 0;  // how many standard errors the shapes agree with it by
};

Weighed weigh(Cue cue, const Subjects& subjects, const std::vector<Candidates>& candidates,
              const Template& pattern) {
  std::vector<Cues> cues;
  for (size_t i = 0; i < subjects.size(); ++i)
    cues.push_back(cues_of(cue, *subjects[i], candidates[i], pattern));
  const double usual = usual_value(cues);
  Tally tally;
  for (size_t i = 0; i < subjects.size(); ++i) tally.add(candidates[i], cues[i], usual);
  if (tally.margins.size() < 2 || mean_spread(tally.chances).centre > kMostChance) return {};

  const Spread margin = mean_spread(tally.margins);
  const double support = margin.centre * std::sqrt(double(tally.margins.size())) / (margin.deviation + 0.01);
  const double overrule = margin_to_overrule(tally);
  // An open outline always has a candidate that starts where it does, so that alone is weak evidence.
  const bool weak = cue == Cue::kStart && !subjects[0]->closed() && support < 3;
  if (weak && (overrule < 0.01 || mean_spread(tally.sizes).centre > 0.35)) return {};
  return {{cue, usual, overrule}, support};
}

}  // namespace

Habit find_habit(const Subjects& subjects, const std::vector<Candidates>& candidates,
                 const Template& pattern) {
  const Weighed pose = weigh(Cue::kPose, subjects, candidates, pattern);
  const Weighed start = weigh(Cue::kStart, subjects, candidates, pattern);
  const bool by_start =
      pose.habit.cue == Cue::kNone || (start.habit.cue != Cue::kNone && start.support > pose.support + 3);
  return (by_start ? start : pose).habit;
}

std::optional<size_t> habitual_candidate(Subject& subject, const Candidates& candidates,
                                         const Template& pattern, const Habit& habit) {
  if (habit.cue == Cue::kNone) return {};
  const Nearest nearest = nearest_to(habit.usual, cues_of(habit.cue, subject, candidates, pattern));
  if (nearest.miss > kNearUsual || margin_over(candidates[0], candidates[nearest.index]) > habit.overrule)
    return {};
  return nearest.index;
}

}  // namespace mdlshape
