#include "start/start_search.h"

#include "start/spread.h"

namespace mdlshape {
namespace {

constexpr double kMirrorMargin = 0.15;
constexpr int kRoundsWithEvidence = 2;
constexpr size_t kFewestForOutliers = 8;

bool is_flipped(const Start& start) { return start.way & kMirrored; }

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
    const auto flipped = std::count_if(candidates.begin(), candidates.end(),
                                       [](const Candidates& own) { return is_flipped(own[0]); });
    if (2 * size_t(flipped) > subjects.size()) match(mirrored_template(pattern));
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
  double flipped = 0;
  for (const Candidates& own : candidates) {
    const auto [plain, mirror] = best_of_each_hand(own);
    margins.push_back(std::abs(margin_over(plain, mirror)));
    gains.push_back(std::abs(plain.cost - mirror.cost));
    flipped += is_flipped(own[0]);
  }
  const double count = double(candidates.size());
  const double clearance =
      2.7 + (flipped < 0.12 * count && count >= 10 ? 0 : std::min(330 / (count * count), 6.0));
  const Spread gain = mean_spread(gains);
  return mean_spread(margins).centre > kMirrorMargin && gain.centre > clearance * gain.deviation;
}

void learn_costs(const std::vector<Candidates>& candidates, StartGuide& guide) {
  std::vector<double> costs;
  for (const Candidates& own : candidates) costs.push_back(own[0].cost);
  const Spread spread = median_spread(costs);
  guide.typical_cost = spread.centre;
  guide.outlier_cost = 2 * spread.centre + 4 * spread.deviation + 0.03;
}

// Shape alone has the first rounds, with mirror images allowed, to see whether there are any.
bool match_by_shape(Matching& matching, bool reflect) {
  const Template typical = typical_template(matching.subjects, matching.work);
  matching.rules.reflect = true;
  matching.match(typical);
  matching.refine();
  matching.side_with_majority();
  const bool handed = is_handed(matching.candidates);
  matching.rules.reflect = reflect;
  if (reflect) return handed;
  // Where the shapes are not handed, flipping some has only bent the template.
  const auto is_plain = [](const Candidates& own) { return !is_flipped(own[0]); };
  if (!handed) {
    matching.match(typical);
    matching.refine();
  } else {
    matching.keep_if(is_plain);
    matching.match(matching.pattern);
  }
  return handed;
}

}  // namespace

StartGuide search_starts(const Subjects& subjects, MatchRules rules, const Work& work) {
  Matching matching{subjects, rules, work, {}};
  StartGuide guide;
  for (int attempt = 0; attempt < 2; ++attempt) {
    guide.handed = match_by_shape(matching, rules.reflect);
    learn_costs(matching.candidates, guide);
    const auto is_usual = [&](const Candidates& own) { return own[0].cost <= guide.outlier_cost; };
    if (attempt > 0 || subjects.size() < kFewestForOutliers || !matching.keep_if(is_usual)) break;
  }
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
  if (guide.handed && !rules.reflect && cost > (1 + 2 * kMirrorMargin) * guide.typical_cost) {
    rules.reflect = true;
    const Candidates both_hands = find_candidates(subject, guide.pattern, rules);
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
