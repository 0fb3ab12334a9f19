// Narrows an outline's candidates by all that is known besides its shape: landmarks first, then the set's
// habit.
#pragma once

#include "start/habit.h"

namespace mdlshape {

struct Evidence {
  Habit habit;
  Vector landmarks;  // their places along the template; NaN where no outline has them
};

Evidence find_evidence(const Subjects& subjects, const std::vector<Candidates>& candidates,
                       const Template& pattern);

// Drops the candidates that the evidence rules out, and those clearly dearer than the best. One at least is
// left.
void narrow(Subject& subject, Candidates& candidates, const Template& pattern, const Evidence& evidence);

}  // namespace mdlshape
