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
// it is of the part that most of them have. On closed outlines its start is the point farthest from the
// centre, unless starts were given.
Template mean_template(Subjects subjects, std::vector<Start> starts, MatchRules rules, const Work& work);

Template mirrored_template(const Template& pattern);

// The part of the template that an open outline covers. It may reach past [0, 1].
struct Window {
  double from = 0, to = 1;
};

Window window_of(const Start& start);

// The position at `place` along a path: going round if closed, and on in a straight line if not.
double follow(const VectorView& path, double place, bool closed);

}  // namespace mdlshape
