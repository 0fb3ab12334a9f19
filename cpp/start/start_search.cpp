#include "start/start_search.h"

#include "support/spread.h"

namespace mdlshape {
namespace {

constexpr double kMirrorMargin = 0.15;
constexpr int kRoundsWithEvidence = 2;
constexpr size_t kFewestForOutliers = 8;

bool is_flipped(const Start& start) { return start.way & kMirrored; }

double flipped_share(const std::vector<Candidates>& candidates) {
  const auto best_is_flipped = [](const Candidates& own) { return is_flipped(own[0]); };
  return double(std::count_if(candidates.begin(), candidates.end(), best_is_flipped)) /
         double(candidates.size());
}

std::pair<const Start&, const Start&> best_of_each_hand(const Candidates& candidates) {
  return {*std::find_if_not(candidates.begin(), candidates.end(), is_flipped),
          *std::find_if(candidates.begin(), candidates.end(), is_flipped)};
}

// A set, a template, and the candidates that match the two.
struct Matching {
  Subjects subjects;
  MatchRules rules;
  const Work& work;
  Template pattern;
  std::vector<Candidates> candidates = {};

  void match(Template next) {
    pattern = std::move(next);
    candidates.resize(subjects.size());
    work.for_blocks(Index(subjects.size()), kSubjectsPerBlock, [&](Index begin, Index end) {
      for (Index i = begin; i < end; ++i) candidates[i] = find_candidates(*subjects[i], pattern, rules);
    });
  }

  void refine() {
    std::vector<Start> best;
    for (const Candidates& own : candidates) best.push_back(own[0]);
    match(mean_template(subjects, std::move(best), rules, work));
  }

  void follow_evidence() {
    const Evidence evidence = find_evidence(subjects, candidates, pattern);
    for (size_t i = 0; i < subjects.size(); ++i) narrow(*subjects[i], candidates[i], pattern, evidence);
  }

  // The fewer outlines are the mirror images.
  void side_with_majority() {
    if (flipped_share(candidates) > 0.5) match(mirrored_template(pattern));
  }

  // Keeps the subjects whose candidates pass, if they are at least two. Returns whether any went.
  template <class Predicate>
  bool keep_if(Predicate passes) {
    Subjects kept;
    for (size_t i = 0; i < subjects.size(); ++i) {
      if (passes(candidates[i])) kept.push_back(subjects[i]);
    }
    if (kept.size() < 2 || kept.size() == subjects.size()) return false;
    subjects = std::move(kept);
    return true;
  }
};

// Handed shapes all lie well to one side or the other of symmetry, where others merely scatter about it. A
// few outlines can fall into two clusters by chance, so they need more, unless nearly all are on one side.
bool is_handed(const std::vector<Candidates>& candidates) {
  std::vector<double> margins, gains;
  for (const Candidates& own : candidates) {
    const auto [plain, mirror] = best_of_each_hand(own);
    margins.push_back(std::abs(margin_over(plain, mirror)));
    gains.push_back(std::abs(plain.cost - mirror.cost));
  }
  const Spread gain = mean_spread(gains);
  if (mean_spread(margins).centre < kMirrorMargin || gain.centre < 2.7 * gain.deviation) return false;
  const double count = double(candidates.size());
  if (count >= 10 && flipped_share(candidates) < 0.12) return true;
  return gain.centre > (2.7 + std::min(330 / (count * count), 6.0)) * gain.deviation;
}

void learn_costs(const std::vector<Candidates>& candidates, StartGuide& guide) {
  std::vector<double> costs;
  for (const Candidates& own : candidates) costs.push_back(own[0].cost);
  const Spread spread = median_spread(costs);
  guide.typical_cost = spread.centre;
  guide.outlier_cost = 2 * spread.centre + 4 * spread.deviation + 0.03;
  if (costs.size() < kFewestForOutliers) guide.outlier_cost += *std::max_element(costs.begin(), costs.end());
}

// Shape alone has the first rounds, with mirror images allowed, to see whether there are any.
void match_by_shape(Matching& matching, bool reflect, StartGuide& guide) {
  const Template typical = typical_template(matching.subjects, matching.work);
  matching.rules.reflect = true;
  matching.match(typical);
  matching.refine();
  matching.side_with_majority();
  guide.one_hand = matching.pattern;
  guide.handed = is_handed(matching.candidates);
  guide.mixed = guide.handed && flipped_share(matching.candidates) > 0.25;
  matching.rules.reflect = reflect;
  if (reflect) return;
  if (guide.handed && !guide.mixed) {
    matching.keep_if([](const Candidates& own) { return !is_flipped(own[0]); });
    matching.match(matching.pattern);
  } else {
    // The template is to suit all of the outlines as they are, so flipping some has only bent it.
    matching.match(typical);
    matching.refine();
  }
}

}  // namespace

StartGuide search_starts(const Subjects& subjects, MatchRules rules, const Work& work) {
  Matching matching{subjects, rules, work, {}};
  StartGuide guide;
  const auto learn_by_shape = [&] {
    match_by_shape(matching, rules.reflect, guide);
    learn_costs(matching.candidates, guide);
  };
  learn_by_shape();
  // Beginning again without the outliers leaves no trace of them.
  if (matching.keep_if([&](const Candidates& own) { return own[0].cost <= guide.outlier_cost; }))
    learn_by_shape();
  for (int round = 0; round < kRoundsWithEvidence; ++round) {
    matching.follow_evidence();
    matching.refine();
  }
  guide.evidence = find_evidence(matching.subjects, matching.candidates, matching.pattern);
  guide.pattern = matching.pattern;
  return guide;
}

Verdict judge(Subject& subject, const StartGuide& guide, MatchRules rules) {
  Verdict verdict{find_candidates(subject, guide.pattern, rules)};
  const double cost = verdict.candidates[0].cost;
  verdict.outlier = cost > guide.outlier_cost;
  if (guide.handed && !rules.reflect &&
      (guide.mixed || cost > (1 + 2 * kMirrorMargin) * guide.typical_cost)) {
    rules.reflect = true;
    const Candidates both_hands = find_candidates(subject, guide.one_hand, rules);
    const auto [plain, mirror] = best_of_each_hand(both_hands);
    verdict.mirrored = margin_over(mirror, plain) > kMirrorMargin / 2;
  }
  narrow(subject, verdict.candidates, guide.pattern, guide.evidence);
  // Which way a symmetric shape is flipped is no ambiguity worth telling of.
  const auto is_rival = [&](const Start& start) {
    return guide.handed || is_flipped(start) == is_flipped(verdict.candidates[0]);
  };
  verdict.ambiguous = std::any_of(verdict.candidates.begin() + 1, verdict.candidates.end(), is_rival);
  return verdict;
}

}  // namespace mdlshape
