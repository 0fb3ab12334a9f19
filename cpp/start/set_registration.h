// Groupwise registration of a set to its own mean. Each round averages the specimens as they are registered,
// learns the set's conventions from them, and registers them anew, which shortens the description of the
// whole set.
#pragma once

#include "start/averaging.h"

namespace mdlshape {

// The log odds that a set follows a convention, roughly.
struct Evidence {
  double over_none = 0;
  // Over the chance that the shapes pick among their own candidates with no regard to it. Ovals that share an
  // axis favour a common pose over none, even if half of them were turned round. They earn nothing here.
  double over_candidates = 0;
};

struct SetRegistration {
  Specimens specimens;
  MatchRules rules;
  const Work* work;
  Template reference = {};
  Conventions conventions = {};
  std::vector<SpecimenMatches> matches = {};
  std::vector<Registrations> rankings = {};

  // Matches every specimen to `reference`, and ranks what it finds.
  void match();

  // Ranks the same matches again, as after a change of the conventions.
  void rank();

  // Makes `reference` the mean of the best registrations, and learns their conventions on request. The
  // matches are then out of date.
  void average(bool with_conventions);

  // One round.
  void refine() {
    average(true);
    match();
  }

  // Learns the conventions from the rankings as they are, and ranks again.
  void update_conventions();

  // Each proposes that all specimens follow one convention, whatever their shapes say short of certainty.
  Conventions as_they_lie() const;
  Conventions as_they_were_traced() const;

  // It averages over the ways in which each specimen may lie, so that the freedom to choose among them earns
  // nothing.
  Evidence evidence_for(Conventions proposed) const;

  // In nats: the best registrations' shapes under a normal distribution whose variances are at least `cut`,
  // and their sides, turns, starts and directions under the conventions that suit them best.
  double shape_length(double cut) const;
  double convention_length() const;

  // The total variance of those shapes, at unit size.
  double shape_variance() const;
};

}  // namespace mdlshape
