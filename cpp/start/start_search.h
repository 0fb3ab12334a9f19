// Finds each specimen's side, and where each of its curves starts and which way it runs, by registering the
// set to its own mean. Of the ways to do so, it takes the one with the shortest description.
#pragma once

#include "start/handedness.h"
#include "start/set_registration.h"

namespace mdlshape {

// All that is needed to register one more specimen.
struct StartModel {
  Template reference;
  Conventions conventions;
  double typical_misfit = 0, outlier_misfit = 0;
  Handedness handedness = {};
  Template unmirrored = {};  // of the specimens with the mirror images flipped
  // Whether the starts rest on a common pose that neither the user nor the shapes vouch for.
  bool pose_assumed = false;

  // Whether the way that a specimen lies, or where and which way it was traced, counts in choosing its
  // starts.
  bool follows_pose() const { return !conventions[0].turn.is_uniform(); }
  bool follows_tracing() const;
};

struct RegisteredStart {
  Registrations ranked;
  bool ambiguous = false;  // another is nearly as likely as the best
  bool outlier = false;    // it matches far worse than the others
  bool mirrored = false;   // it looks like their mirror image, and was not allowed to be flipped
};

// Outliers, and mirror images if they are few, are left out of the template. `ends` has one for each curve.
std::pair<StartModel, std::vector<RegisteredStart>> search_starts(const Specimens& specimens,
                                                                  const std::vector<Ends>& ends,
                                                                  MatchRules rules, const Work& work);

// One more round, as after some specimens have been corrected. The curves of the template keep their starts.
void relearn_starts(const Specimens& specimens, MatchRules rules, StartModel& model, const Work& work);

// A specimen that the model was learned from gets the start that it had.
RegisteredStart find_start(Specimen& specimen, const StartModel& model, MatchRules rules);

}  // namespace mdlshape
