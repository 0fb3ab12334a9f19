#include "start/habits.h"

#include <cstdio>
#include <numeric>

#include "geometry/procrustes.h"
#include "start/spread.h"
#include "support/knob.h"

namespace mdlshape {
namespace {

constexpr double kNearUsual = 0.15;  // in turns
#define kCloseMargin KNOB(close, 0.1)

double turns_apart(double a, double b) { return std::abs(a - b - std::floor(a - b + 0.5)); }

// The rotation from the template to the outline, or the place of the outline's first vertex, in turns.
double cue_of(Cue cue, Subject& subject, const Start& start, const Template& pattern) {
  const SmoothCurve& curve = subject.curve(start.way);
  if (cue == Cue::kStart)
    return subject.closed() ? template_place(subject, start, 0) : 0.5 * curve.backwards();
  return std::arg(inner(pattern.shape, shape_along(subject, start)) * curve.pose()) / (2 * kPi);
}

// One value for each candidate of the best one's handedness. A mirror image's pose says nothing of the
// others'.
std::vector<double> cues_of(Cue cue, Subject& subject, const Candidates& candidates,
                            const Template& pattern) {
  std::vector<double> values;
  for (const Start& start : candidates) {
    const bool counts = !((start.way | candidates[0].way) & kMirrored);
    values.push_back(counts ? cue_of(cue, subject, start, pattern) : NAN);
  }
  return values;
}

struct Nearest {
  size_t index = 0;
  double miss = 1;
};

Nearest nearest_to(double usual, const std::vector<double>& values) {
  Nearest nearest;
  for (size_t c = 0; c < values.size(); ++c) {
    if (const double miss = turns_apart(values[c], usual); miss < nearest.miss) nearest = {c, miss};
  }
  return nearest;
}

// Among the best candidates' values, the one that most outlines have a candidate near. Of a symmetric shape's
// several such values, it is the one that shape favours most often.
double usual_value(const std::vector<std::vector<double>>& cues) {
  double usual = 0, lowest = INFINITY;
  for (size_t guess = 0; guess < std::min<size_t>(cues.size(), 24); ++guess) {
    double total = 0, shift = 0, near = 1e-9;
    for (const auto& values : cues) {
      const Nearest nearest = nearest_to(cues[guess][0], values);
      total += std::min(nearest.miss, kNearUsual) + 0.1 * (nearest.index > 0);
      if (nearest.miss > kNearUsual) continue;
      shift += std::remainder(values[nearest.index] - cues[guess][0], 1.0);
      ++near;
    }
    if (total < lowest && !std::isnan(cues[guess][0]))
      std::tie(lowest, usual) = std::pair(total, cues[guess][0] + shift / near);
  }
  return usual;
}

struct Evidence {
  Habits habits;
  double support = 0;  // how many standard errors the shapes agree with the cue by
};

Evidence weigh_cue(Cue cue, const Subjects& subjects, const std::vector<Candidates>& candidates,
                   const Template& pattern) {
  std::vector<std::vector<double>> cues;
  for (size_t i = 0; i < subjects.size(); ++i)
    cues.push_back(cues_of(cue, *subjects[i], candidates[i], pattern));
  const double usual = usual_value(cues);

  std::vector<double> chances, margins, sizes;
  for (size_t i = 0; i < subjects.size(); ++i) {
    const Nearest nearest = nearest_to(usual, cues[i]);
    if (nearest.miss == 1) continue;
    // How likely a random pose or start is to come this near.
    const auto tries =
        std::count_if(cues[i].begin(), cues[i].end(), [](double value) { return !std::isnan(value); });
    chances.push_back(std::min(2 * nearest.miss * double(tries), 1.0));
    if (nearest.miss > kNearUsual || candidates[i].size() < 2) continue;
    margins.push_back(margin_over(candidates[i][nearest.index], candidates[i][nearest.index == 0]));
    sizes.push_back(std::abs(margins.back()));
  }
  if (KNOB(trace, 0) && margins.size() > 1)
    std::printf("cue %d chance %.2f signed %.3f %.3f sizes %.3f %.3f\n", int(cue),
                mean_spread(chances).centre, mean_spread(margins).centre, mean_spread(margins).deviation,
                mean_spread(sizes).centre, mean_spread(sizes).deviation);
  if (margins.size() < 2 || mean_spread(chances).centre > KNOB(chance, 0.27)) return {};

  // Margins lie about +centre where an outline follows the habit, and about -centre where it does not. If
  // they form no two such clusters, they are one, which may well be centred on zero.
  const Spread together = mean_spread(margins), apart = mean_spread(sizes);
  const Spread cluster = is_clear_of_zero(apart) ? apart : together;
  constexpr double kLogOddsAgainstTurning = 5;
  const double variance = cluster.deviation * cluster.deviation + 1e-4;
  const double overrule = kLogOddsAgainstTurning * variance / (2 * std::max(cluster.centre, 1e-6));
  return {
      {cue, usual, std::min(overrule, 1.0), {}},
      together.centre / std::sqrt((together.deviation * together.deviation + 1e-4) / double(margins.size()))};
}

// The sum over the landmarks that both know.
double landmark_miss(Subject& subject, const Start& start, const Vector& places) {
  double miss = 0;
  for (Index l = 0; l < places.size(); ++l) {
    if (std::isnan(places[l] + subject.landmarks()[l])) continue;
    const double place = template_place(subject, start, subject.landmarks()[l]);
    miss += subject.closed() ? turns_apart(place, places[l]) : std::abs(place - places[l]);
  }
  return miss;
}

template <class Predicate>
void drop_if(Candidates& candidates, Predicate predicate) {
  candidates.erase(std::remove_if(candidates.begin(), candidates.end(), predicate), candidates.end());
}

// The outline whose match is surest places its landmarks first, and the others fill in those it lacks.
void place_landmarks(const Subjects& subjects, const std::vector<Candidates>& candidates,
                     const Template& pattern, Habits& habits) {
  std::vector<size_t> order(subjects.size());
  std::iota(order.begin(), order.end(), 0);
  const auto sureness = [&](size_t i) {
    return candidates[i].size() < 2 ? 1 : margin_over(candidates[i][0], candidates[i][1]);
  };
  std::stable_sort(order.begin(), order.end(), [&](size_t a, size_t b) { return sureness(a) > sureness(b); });
  habits.landmarks.setConstant(subjects[0]->landmarks().size(), NAN);
  for (size_t i : order) {
    const Vector& own = subjects[i]->landmarks();
    if (!(habits.landmarks.array().isNaN() && own.array().isFinite()).any()) continue;
    Candidates left = candidates[i];
    narrow(*subjects[i], left, pattern, habits);
    for (Index l = 0; l < own.size(); ++l) {
      if (std::isnan(habits.landmarks[l]) && !std::isnan(own[l])) {
        habits.landmarks[l] = template_place(*subjects[i], left[0], own[l]);
      }
    }
  }
}

}  // namespace

Habits find_habits(const Subjects& subjects, const std::vector<Candidates>& candidates,
                   const Template& pattern) {
  const Evidence pose = weigh_cue(Cue::kPose, subjects, candidates, pattern);
  const Evidence start = weigh_cue(Cue::kStart, subjects, candidates, pattern);
  const bool by_start =
      start.habits.cue != Cue::kNone && (pose.habits.cue == Cue::kNone || start.support > pose.support + 3);
  Habits habits = (by_start ? start : pose).habits;
  place_landmarks(subjects, candidates, pattern, habits);
  return habits;
}

void narrow(Subject& subject, Candidates& candidates, const Template& pattern, const Habits& habits) {
  if (subject.has_landmarks()) {
    double least = INFINITY;
    for (const Start& start : candidates)
      least = std::min(least, landmark_miss(subject, start, habits.landmarks));
    drop_if(candidates, [&](const Start& start) {
      return landmark_miss(subject, start, habits.landmarks) > least + 0.1;
    });
  }
  if (habits.cue != Cue::kNone && candidates.size() > 1) {
    const Nearest nearest = nearest_to(habits.usual, cues_of(habits.cue, subject, candidates, pattern));
    if (nearest.miss <= kNearUsual &&
        margin_over(candidates[0], candidates[nearest.index]) <= habits.overrule) {
      const Start usual = candidates[nearest.index];
      drop_if(candidates, [](const Start& start) { return !(start.way & kMirrored); });
      candidates.insert(candidates.begin(), usual);
    }
  }
  const Start best = candidates[0];
  drop_if(candidates, [&](const Start& start) { return margin_over(best, start) > kCloseMargin; });
}

}  // namespace mdlshape
