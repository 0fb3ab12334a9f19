// Finds where each outline of a set starts and which way it runs, by matching all of them to their own mean.
#pragma once

#include "start/evidence.h"

namespace mdlshape {

// All that is needed to find the start of one more outline.
struct StartGuide {
  Template pattern;
  Evidence evidence;
  double typical_cost = 0, outlier_cost = 0;
  bool handed = false;  // whether the shapes can be told from their mirror images
  bool mixed = false;   // whether so many are mirror images that they are part of what is modelled
  Template one_hand;    // of the outlines with the mirror images flipped
};

struct Verdict {
  Candidates candidates;   // those that only the full cost can choose among
  bool ambiguous = false;  // there are several
  bool outlier = false;    // it matches far worse than the others
  bool mirrored = false;   // it looks like their mirror image, and was not allowed to be flipped
};

// Outliers, and mirror images if they are few, have no say in the guide.
StartGuide search_starts(const Subjects& subjects, MatchRules rules, const Work& work);

Verdict judge(Subject& subject, const StartGuide& guide, MatchRules rules);

}  // namespace mdlshape
