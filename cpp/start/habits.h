// What a set's poses, start points and landmarks say about which candidate is right.
//
// Shape alone cannot tell a grain from its half-turn, but people tend to lay specimens out, or start tracing
// them, in one way. Such a habit decides, except for an outline whose shape speaks clearly against it.
#pragma once

#include "start/averaging.h"

namespace mdlshape {

enum class Cue { kNone, kPose, kStart };

struct Habits {
  Cue cue = Cue::kNone;
  double usual = 0;     // the cue's usual value, in turns
  double overrule = 0;  // the margin by which another candidate must be cheaper to overrule it
  Vector landmarks;     // their places along the template; NaN, or empty, where no outline has them
};

Habits find_habits(const Subjects& subjects, const std::vector<Candidates>& candidates,
                   const Template& pattern);

// Drops the candidates that the habits rule out, and those far dearer than the best. One at least is left.
void narrow(Subject& subject, Candidates& candidates, const Template& pattern, const Habits& habits);

}  // namespace mdlshape
