#include "start/start_search.h"

#include <unordered_map>
#include <utility>

#include "support/spread.h"

namespace mdlshape {
namespace {

constexpr double kSureOdds = 2;  // in nats
constexpr size_t kFewestForOutliers = 8;
// Sets are compared by their leading modes: those with over this share of the variance count as modes.
constexpr double kCutShare = 0.05;
// No convention saves a specimen more nats than this, so one that costs its shape more is not tried.
constexpr double kMostSaved = 6;

// Keeps the specimens whose rankings pass, if they are at least two. Returns whether any went.
template <class Predicate>
bool keep_if(SetRegistration& set, Predicate passes) {
  Specimens kept;
  for (size_t i = 0; i < set.specimens.size(); ++i) {
    if (passes(set.rankings[i])) kept.push_back(set.specimens[i]);
  }
  if (kept.size() < 2 || kept.size() == set.specimens.size()) return false;
  set.specimens = std::move(kept);
  return true;
}

void register_to(Template pattern, SetRegistration& set) {
  set.pattern = std::move(pattern);
  set.conventions = no_conventions(set.pattern.curves.size());
  set.match();
}

// The fewer specimens are the mirror images, unless the user has said which are.
void side_with_majority(SetRegistration& set) {
  size_t flipped = 0;
  for (size_t i = 0; i < set.specimens.size(); ++i) {
    if (set.specimens[i]->flipped) return;
    flipped += set.rankings[i][0].flipped;
  }
  if (2 * flipped > set.specimens.size()) register_to(mirrored_template(set.pattern), set);
}

void learn_misfits(const SetRegistration& set, StartModel& model) {
  std::vector<double> misfits;
  for (const Registrations& ranked : set.rankings) misfits.push_back(ranked[0].misfit);
  const Spread spread = median_spread(misfits);
  model.typical_misfit = spread.centre;
  model.outlier_misfit = 2 * spread.centre + 4 * spread.deviation + 0.03;
  if (misfits.size() < kFewestForOutliers)
    model.outlier_misfit += *std::max_element(misfits.begin(), misfits.end());
}

// Shape alone has the first rounds, with mirror images allowed, to see whether there are any.
void register_by_shape(SetRegistration& set, const std::vector<Ends>& ends, StartModel& model) {
  const Template typical = typical_template(set.specimens, ends, *set.work);
  const bool reflect = std::exchange(set.rules.reflect, true);
  register_to(typical, set);
  set.refine(false);
  side_with_majority(set);
  model.one_hand = set.pattern;
  model.handedness = find_handedness(set.rankings);
  set.rules.reflect = reflect;
  if (!reflect && model.handedness.handed && !model.handedness.mixed()) {
    keep_if(set, [&](const Registrations& ranked) { return !model.handedness.is_mirror_image(ranked); });
    set.match();
  } else if (!reflect) {
    // The template is to suit all of the specimens as they are, so flipping some has only bent it.
    register_to(typical, set);
    set.refine(false);
  }
  learn_misfits(set, model);
}

// A set that shape has split between two ways round stays split, since its template suits the split. So each
// convention is imposed on it for a round, and kept if the whole then has a shorter description.
void try_conventions(SetRegistration& set) {
  const SetRegistration by_shape = set;
  const double count = double(set.specimens.size());
  set.refine(true);
  for (const Conventions& proposed : {by_shape.as_they_lie(), by_shape.as_they_were_traced()}) {
    SetRegistration trial = by_shape;
    trial.conventions = proposed;
    trial.rank();
    double shapes_pay = 0;
    for (size_t i = 0; i < trial.rankings.size(); ++i)
      shapes_pay += trial.rankings[i][0].shape_length - by_shape.rankings[i][0].shape_length;
    if (shapes_pay == 0 || shapes_pay > kMostSaved * count ||
        trial.convention_length() > set.convention_length() - 1)
      continue;
    trial.refine(true);
    const double cut = kCutShare * set.shape_variance() + 1e-6;
    if (trial.shape_length(cut) + trial.convention_length() < set.shape_length(cut) + set.convention_length())
      set = std::move(trial);
  }
}

RegisteredStart judged(Specimen& specimen, Registrations ranked, const StartModel& model, MatchRules rules) {
  const Handedness& hands = model.handedness;
  RegisteredStart start{std::move(ranked)};
  const double misfit = start.ranked[0].misfit;
  start.outlier = misfit > model.outlier_misfit;
  // Which way a symmetric shape is flipped is no ambiguity worth telling of.
  start.ambiguous = sureness(start.ranked, hands.handed) < kSureOdds;
  if (hands.handed && !rules.reflect && (hands.mixed() || misfit > 1.3 * model.typical_misfit)) {
    SpecimenMatches both_sides(specimen, model.one_hand, {true, rules.given});
    start.mirrored =
        hands.is_mirror_image(both_sides.rank(model.one_hand, no_conventions(specimen.curves.size())));
  }
  return start;
}

}  // namespace

std::pair<StartModel, std::vector<RegisteredStart>> search_starts(const Specimens& specimens,
                                                                  const std::vector<Ends>& ends,
                                                                  MatchRules rules, const Work& work) {
  SetRegistration set{specimens, rules, &work};
  StartModel model;
  register_by_shape(set, ends, model);
  // Beginning again without the outliers leaves no trace of them.
  if (keep_if(set, [&](const Registrations& ranked) { return ranked[0].misfit <= model.outlier_misfit; }))
    register_by_shape(set, ends, model);
  try_conventions(set);
  set.refine(true);
  model.pattern = set.pattern;
  model.conventions = set.conventions;

  std::unordered_map<Specimen*, Registrations*> known;
  for (size_t i = 0; i < set.specimens.size(); ++i) known[set.specimens[i]] = &set.rankings[i];
  std::vector<RegisteredStart> starts(specimens.size());
  work.for_blocks(Index(specimens.size()), kSpecimensPerBlock, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      const auto ranked = known.find(specimens[i]);
      starts[i] = ranked == known.end() ? find_start(*specimens[i], model, rules)
                                        : judged(*specimens[i], std::move(*ranked->second), model, rules);
    }
  });
  return {std::move(model), std::move(starts)};
}

RegisteredStart find_start(Specimen& specimen, const StartModel& model, MatchRules rules) {
  return judged(specimen,
                SpecimenMatches(specimen, model.pattern, rules).rank(model.pattern, model.conventions), model,
                rules);
}

}  // namespace mdlshape
