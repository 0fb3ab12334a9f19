#include "start/evidence.h"

#include <algorithm>
#include <numeric>

namespace mdlshape {
namespace {

constexpr double kClearMargin = 0.07;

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

}  // namespace

Evidence find_evidence(const Subjects& subjects, const std::vector<Candidates>& candidates,
                       const Template& pattern) {
  Evidence evidence{find_habit(subjects, candidates, pattern),
                    Vector::Constant(subjects[0]->landmarks().size(), NAN)};
  // The outline whose match is surest places its landmarks first, and the others fill in those it lacks.
  std::vector<size_t> order(subjects.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](size_t a, size_t b) { return sureness(candidates[a]) > sureness(candidates[b]); });
  for (size_t i : order) {
    const Vector& own = subjects[i]->landmarks();
    const auto missing = (evidence.landmarks.array().isNaN() && own.array().isFinite()).eval();
    if (!missing.any()) continue;
    Candidates left = candidates[i];
    narrow(*subjects[i], left, pattern, evidence);
    for (Index l = 0; l < own.size(); ++l) {
      if (missing[l]) evidence.landmarks[l] = template_place(*subjects[i], left[0], own[l]);
    }
  }
  return evidence;
}

void narrow(Subject& subject, Candidates& candidates, const Template& pattern, const Evidence& evidence) {
  if (subject.has_landmarks()) {
    const auto miss = [&](const Start& start) { return landmark_miss(subject, start, evidence.landmarks); };
    double least = INFINITY;
    for (const Start& start : candidates) least = std::min(least, miss(start));
    drop_if(candidates, [&](const Start& start) { return miss(start) > least + 0.1; });
  }
  if (const auto usual = habitual_candidate(subject, candidates, pattern, evidence.habit)) {
    const Start chosen = candidates[*usual];
    drop_if(candidates, [](const Start& start) { return !(start.way & kMirrored); });
    candidates.insert(candidates.begin(), chosen);
  }
  const Start best = candidates[0];
  drop_if(candidates, [&](const Start& start) { return margin_over(best, start) > kClearMargin; });
}

}  // namespace mdlshape
