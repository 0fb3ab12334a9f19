// Templates: from one outline, and as the mean of outlines that have been matched.
#pragma once

#include "start/candidates.h"
#include "support/work.h"

namespace mdlshape {

// Subjects to a thread at a time, where each takes tens of microseconds.
inline constexpr Index kSubjectsPerBlock = 16;

using Subjects = std::vector<Subject*>;

// The outline whose shape contexts are most like those of all the others, wherever on them they lie.
Template typical_template(const Subjects& subjects, const Work& work);

// The mean of the subjects along their paths, which are first respaced to be even on average. With free ends
// they are also cut to the part that all share. On closed outlines the start moves to the point farthest from
// the centre, unless it was given.
Template mean_template(const Subjects& subjects, std::vector<Start> starts, MatchRules rules,
                       const Work& work);

Template mirrored_template(const Template& pattern);

// The position at `place` along a path: going round if closed, and on in a straight line if not.
double follow(const VectorView& path, double place, bool closed);

}  // namespace mdlshape
