#include "start/start_search.h"

#include <unordered_map>
#include <utility>

#include "start/image_starts.h"
#include "start/typicality.h"
#include "support/spread.h"

namespace mdlshape {
namespace {

// In nats: odds of about seven to one. A start that is less sure is flagged as ambiguous.
constexpr double kSureOdds = 2;
// The typical specimens that make the first template. Half or twice as many change little.
constexpr size_t kSeeds = 48;
// A specimen takes no part in the search if its misfit passes this many medians, deviations and a margin. At
// twice the ratio, a foreign outline gets in and moves the marks of the rest. The margin serves equal shapes.
constexpr double kOutlierRatio = 2, kOutlierDeviations = 4, kOutlierMargin = 0.03;
// Only a specimen whose misfit is this share over the median is matched mirrored too, which saves time.
constexpr double kLeastMirrorExcess = 0.3;
// Of refining the template once images join it. Half or twice as many change little.
constexpr int kImageRounds = 2;
// Sets are compared by their leading modes: those with over this share of the variance. Without that
// comparison, a few molars of several kinds are turned away from the pose that they share.
constexpr double kCutShare = 0.05;
// No convention saves a specimen more nats than this, so one that costs its shape more is not tried.
constexpr double kMostSaved = 6;

// In nats. People start tracing at one place somewhat more often than not.
constexpr double kPriorOddsOfTracing = 1;
// In nats. A pose is fitted to the shapes before they are asked about it, so random ones reach three or four.
constexpr double kShownOdds = 6;

// In nats. Specimens are mostly laid out alike, so a few round ones that cannot show it are taken to be. A
// few dozen can show it and must, since otherwise the way that they happen to lie would enter their scores.
constexpr double kMostOddsOfPose = 6, kOddsLostPerSpecimen = 0.25, kLeastOddsOfPose = -3;

double prior_odds_of_common_pose(double count) {
  return std::max(kMostOddsOfPose - kOddsLostPerSpecimen * count, kLeastOddsOfPose);
}

// Keeps the specimens whose rankings pass, if they are at least two and have every curve among them.
template <class Predicate>
void keep_if(SetRegistration& set, Predicate passes) {
  std::vector<size_t> rows;
  for (size_t i = 0; i < set.specimens.size(); ++i) {
    if (passes(set.rankings[i])) rows.push_back(i);
  }
  for (size_t c = 0; c < set.reference.curves.size(); ++c) {
    if (std::none_of(rows.begin(), rows.end(),
                     [&](size_t i) { return set.specimens[i]->curves[c].has_value(); }))
      return;
  }
  if (rows.size() < 2) return;
  const auto keep = [&](auto& all) {
    for (size_t k = 0; k < rows.size(); ++k) std::swap(all[k], all[rows[k]]);
    all.resize(rows.size());
  };
  keep(set.specimens);
  keep(set.matches);
  keep(set.rankings);
}

void register_to(Template reference, SetRegistration& set) {
  set.reference = std::move(reference);
  set.conventions = no_conventions(set.reference.curves.size());
  set.match();
}

// Mirrors the template if most specimens match it flipped, unless the user has given any specimen's side.
void side_with_majority(SetRegistration& set) {
  size_t flipped = 0;
  for (size_t i = 0; i < set.specimens.size(); ++i) {
    if (set.specimens[i]->flipped) return;
    if (set.rankings[i][0].flipped) ++flipped;
  }
  if (2 * flipped > set.specimens.size()) register_to(mirrored_template(set.reference), set);
}

void learn_misfits(const SetRegistration& set, StartModel& model) {
  std::vector<double> misfits;
  for (const Registrations& ranked : set.rankings) misfits.push_back(ranked[0].misfit);
  const Spread spread = median_spread(misfits);
  model.typical_misfit = spread.centre;
  model.outlier_misfit =
      kOutlierRatio * spread.centre + kOutlierDeviations * spread.deviation + kOutlierMargin;
}

Template mean_of(SetRegistration set, bool reflect) {
  set.rules.reflect = reflect;
  set.rank();
  set.average(false);
  return set.reference;
}

// Shape alone has the first round, with mirror images allowed, to see whether there are any. Its template is
// the mean of the most typical specimens. Returns those that the set's template was made from.
Specimens register_by_shape(SetRegistration& set, const std::vector<Ends>& ends, StartModel& model) {
  const bool reflect = std::exchange(set.rules.reflect, true);
  SetRegistration seeds{most_typical(set.specimens, ends, kSeeds, *set.work), set.rules, set.work};
  register_to(template_of(*seeds.specimens[0], seeds.specimens, ends), seeds);
  register_to(mean_of(seeds, true), set);
  side_with_majority(set);
  model.unmirrored = set.reference;
  model.handedness = find_handedness(set.rankings);
  set.rules.reflect = reflect;
  if (!reflect && model.handedness.handed && !model.handedness.mixed()) {
    keep_if(set, [&](const Registrations& ranked) { return !model.handedness.is_mirror_image(ranked); });
    set.rank();
  } else if (!reflect) {
    // The template is to suit all of the specimens as they are, so flipping some has only bent it.
    const bool all_are_seeds = seeds.specimens.size() == set.specimens.size();
    if (!all_are_seeds) register_to(seeds.reference, set);
    register_to(mean_of(all_are_seeds ? seeds : set, false), set);
    seeds.specimens = set.specimens;
  }
  learn_misfits(set, model);
  return seeds.specimens;
}

// If shape has matched half of a set one way round and half the other, the template is their mean and keeps
// them so. So a convention is imposed on the set for a round, and kept if the whole then has a shorter
// description, or if it is `known` to hold. Returns whether it is kept.
bool try_convention(SetRegistration& set, const Conventions& proposed, bool known) {
  SetRegistration trial = set;
  trial.conventions = proposed;
  trial.rank();
  double shapes_pay = 0;
  for (size_t i = 0; i < trial.rankings.size(); ++i)
    shapes_pay += trial.rankings[i][0].shape_length - set.rankings[i][0].shape_length;
  if (shapes_pay == 0) return false;
  const double saved = set.convention_length() - trial.convention_length();
  if (!known && (shapes_pay > kMostSaved * double(set.specimens.size()) || saved < 1)) return false;
  trial.refine();
  if (!known && saved <= shapes_pay) {
    // It does not pay against the old template, so the two are compared each with its own.
    const double cut = kCutShare * set.shape_variance() + 1e-6;
    if (trial.shape_length(cut) + trial.convention_length() >=
        set.shape_length(cut) + set.convention_length())
      return false;
  }
  set = std::move(trial);
  return true;
}

// Whether any specimen would start elsewhere if the way that it lies did not count.
bool pose_turns_any(const SetRegistration& set) {
  SetRegistration without = set;
  for (SideConventions& side : without.conventions) side.turn = {};
  without.rank();
  return !std::equal(set.rankings.begin(), set.rankings.end(), without.rankings.begin(),
                     [](auto& a, auto& b) { return !differ(a[0], b[0]); });
}

// Returns whether a common pose was assumed.
bool try_conventions(SetRegistration& set) {
  const double count = double(set.specimens.size());
  const double for_tracing = set.evidence_for(set.as_they_were_traced()).over_none;
  const auto [for_pose, for_pose_among_starts] = set.evidence_for(set.as_they_lie());
  set.refine();
  if (for_tracing + kPriorOddsOfTracing >= 0) try_convention(set, set.as_they_were_traced(), false);
  if (set.rules.layouts == Layouts::kAlike) try_convention(set, set.as_they_lie(), true);
  if (set.rules.layouts != Layouts::kUnknown) return false;
  const bool is_imposed =
      for_pose + prior_odds_of_common_pose(count) >= 0 && try_convention(set, set.as_they_lie(), false);
  return for_pose_among_starts < kShownOdds && (is_imposed || pose_turns_any(set));
}

// Where images move the starts, the template's shape and the conventions take some rounds to forget the old.
void try_images(SetRegistration& set, const std::vector<Ends>& ends, StartModel& model) {
  if (!learn_profiles(set, ends)) return;
  const std::vector<Registrations> by_shape = set.rankings;
  set.match();
  const bool kept = std::equal(by_shape.begin(), by_shape.end(), set.rankings.begin(),
                               [](auto& a, auto& b) { return !differ(a[0], b[0]); });
  if (set.rules.reflect) side_with_majority(set);
  for (int round = 0; round < (kept ? kImageRounds : 2 * kImageRounds); ++round) set.refine();
  learn_misfits(set, model);
}

RegisteredStart flagged_start(Specimen& specimen, Registrations ranked, const StartModel& model,
                              MatchRules rules) {
  const Handedness& hands = model.handedness;
  RegisteredStart start{std::move(ranked)};
  soften_paths(specimen, model.reference, model.conventions, start.ranked[0]);
  const double misfit = start.ranked[0].misfit;
  start.outlier = misfit > model.outlier_misfit;
  start.ambiguous = log_odds_of_best(start.ranked) < kSureOdds;
  if (hands.handed && !rules.reflect &&
      (hands.mixed() || misfit > (1 + kLeastMirrorExcess) * model.typical_misfit)) {
    SpecimenMatches both_sides(specimen, model.unmirrored, {true, rules.given});
    start.mirrored = hands.is_mirror_image(
        both_sides.rank(model.unmirrored, no_conventions(specimen.curves.size()), {true, rules.given}));
  }
  return start;
}

}  // namespace

bool StartModel::follows_tracing() const {
  for (size_t c = 0; c < reference.curves.size(); ++c) {
    const TracingConvention& tracing = conventions[0].curves[c];
    if (reference.curves[c].closed() ? !tracing.start.is_uniform() : tracing.backwards_share != 0.5)
      return true;
  }
  return false;
}

std::pair<StartModel, std::vector<RegisteredStart>> search_starts(const Specimens& specimens,
                                                                  const std::vector<Ends>& ends,
                                                                  MatchRules rules, const Work& work) {
  SetRegistration set{specimens, rules, &work};
  StartModel model;
  const Specimens seeds = register_by_shape(set, ends, model);
  const Specimens before = set.specimens;
  keep_if(set, [&](const Registrations& ranked) { return ranked[0].misfit <= model.outlier_misfit; });
  // Where an outlier went into the template, beginning again leaves no trace of it.
  const auto is_among = [](const Specimens& some, Specimen* one) {
    return std::count(some.begin(), some.end(), one) > 0;
  };
  if (std::any_of(seeds.begin(), seeds.end(),
                  [&](Specimen* one) { return is_among(before, one) && !is_among(set.specimens, one); }))
    register_by_shape(set, ends, model);
  model.pose_assumed = try_conventions(set);
  try_images(set, ends, model);
  set.update_conventions();
  model.reference = set.reference;
  model.conventions = set.conventions;

  std::unordered_map<Specimen*, Registrations*> known;
  for (size_t i = 0; i < set.specimens.size(); ++i) known[set.specimens[i]] = &set.rankings[i];
  std::vector<RegisteredStart> starts(specimens.size());
  work.for_blocks(Index(specimens.size()), kSpecimensPerBlock, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      const auto ranked = known.find(specimens[i]);
      starts[i] = ranked == known.end()
                      ? find_start(*specimens[i], model, rules)
                      : flagged_start(*specimens[i], std::move(*ranked->second), model, rules);
    }
  });
  return {std::move(model), std::move(starts)};
}

void relearn_starts(const Specimens& specimens, MatchRules rules, StartModel& model, const Work& work) {
  SetRegistration set{specimens, rules, &work, model.reference, model.conventions};
  set.match();
  set.rules.given = true;
  set.average(true);
  model.reference = set.reference;
  model.conventions = set.conventions;
}

RegisteredStart find_start(Specimen& specimen, const StartModel& model, MatchRules rules) {
  return flagged_start(
      specimen,
      SpecimenMatches(specimen, model.reference, rules).rank(model.reference, model.conventions, rules),
      model, rules);
}

}  // namespace mdlshape
