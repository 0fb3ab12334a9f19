// What a set's poses or start points say about which candidate is right.
//
// Shape alone cannot tell a grain from its half-turn, but people tend to lay specimens out, or start tracing
// them, in one way. Such a habit decides, except for an outline whose shape speaks clearly against it.
#pragma once

#include <optional>

#include "start/averaging.h"

namespace mdlshape {

enum class Cue { kNone, kPose, kStart };

struct Habit {
  Cue cue = Cue::kNone;
  double usual = 0;     // the cue's usual value, in turns
  double overrule = 0;  // the margin by which another candidate must be cheaper to overrule it
};

Habit find_habit(const Subjects& subjects, const std::vector<Candidates>& candidates,
                 const Template& pattern);

// The candidate that the habit picks, unless none follows it or the shape overrules it.
std::optional<size_t> habitual_candidate(Subject& subject, const Candidates& candidates,
                                         const Template& pattern, const Habit& habit);

inline double turns_apart(double a, double b) { return std::abs(a - b - std::floor(a - b + 0.5)); }

}  // namespace mdlshape
