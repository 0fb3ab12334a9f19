// The few ways in which an outline matches a template well: where it starts, which way it runs, how it
// stretches.
#pragma once

#include <vector>

#include "geometry/ends.h"
#include "start/subject.h"

namespace mdlshape {

// What the outlines of a set are matched to: their mean, at kMatchSteps + 1 points (one fewer if closed).
struct Template {
  Contexts contexts;
  Vector shape;  // as in procrustes.h
};

struct Start {
  int way = 0;
  double cost = 0;  // of the shape contexts, from 0 to about 1
  Vector path;  // the position on the subject's curve(way) of each of the template's kMatchSteps + 1 points
};

// Best first.
using Candidates = std::vector<Start>;

struct MatchRules {
  Ends ends;
  bool reflect;  // whether mirror images are candidates too
  bool given;    // whether the only candidate is the curve as it starts and runs
};

Candidates find_candidates(Subject& subject, const Template& pattern, MatchRules rules);

// How much cheaper `start` is than `rival`, from -1 to 1.
double margin_over(const Start& start, const Start& rival);

// The margin of the best candidate over the next.
double sureness(const Candidates& candidates);

// The subject's points along the path, as a unit-norm shape like the template's.
Vector shape_along(Subject& subject, const Start& start);

// Where a position on the subject's outline lies along the template, as a fraction of it.
double template_place(Subject& subject, const Start& start, double position);

}  // namespace mdlshape
