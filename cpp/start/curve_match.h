// The few ways in which one curve matches its template well: where it starts, which way it runs, how it
// stretches. Shape contexts are matched in order, by dynamic programming.
#pragma once

#include <memory>

#include "match/ordered.h"
#include "start/template.h"

namespace mdlshape {

// How many steps a match may stray from a shift that it is held to.
inline constexpr int kHeldReach = 2;

// What two tracings of one shape cost. It keeps the logarithm of a perfect match finite.
inline constexpr double kLeastMatchCost = 0.01;
// Likewise the share of a profile that two images of one specimen leave unexplained.
inline constexpr double kLeastProfileResidual = 0.05;

inline int cyclic_step(long step) { return int((step % kMatchSteps + kMatchSteps) % kMatchSteps); }

struct CurveMatch {
  int orientation = 0;
  double cost = 0;   // of the shape contexts, from 0 to about 1
  Vector path = {};  // the position on curve(orientation) of each of the template's kMatchSteps + 1 points

  bool held = false;  // whether it was kept near a given shift
  // Between all shape contexts of the curve and of the template that it was matched to. Not with free ends.
  std::shared_ptr<const MatchCosts> context_costs = {};

  // What follows from the path. Places are in the specimen's coordinates, mirrored if the curve is.
  Complex centre = 0;
  double radius = 0;
  Complex factor = 0;        // turns and scales the template's shape, at radius 1, onto the curve
  double start = 0;          // the place along the template of a closed outline's first vertex
  double bearing = 0;        // of that vertex from the centre
  bool backwards = false;    // whether the outline was traced against the template
  double landmark_miss = 0;  // summed over the landmarks that both know, as a fraction of the length

  double anchor_miss = 0;  // likewise, less their slack
  double likeness = 0;     // the correlation of the profiles, where both have one and it is positive

  bool flipped() const { return orientation & kMirrored; }

  // The ratio of two costs tells more than their difference, down to what equal shapes cost.
  double log_cost() const { return std::log(cost + kLeastMatchCost); }

  // What the template's profile leaves unexplained. It too stops short of nothing.
  double profile_residual() const { return 1 - (1 - kLeastProfileResidual) * likeness * likeness; }
};

// What the user knows of how the specimens were laid out.
enum class Layouts { kUnknown, kAlike, kAny };

struct MatchRules {
  bool reflect = false;  // whether mirror images are matched too
  bool given = false;    // whether curves are taken only as they start and run
  Layouts layouts = Layouts::kUnknown;
};

class CurveMatches {
 public:
  CurveMatches() = default;

  // Finds the matches that shape, images or landmarks favour, on one side. `prepared` must outlive them.
  CurveMatches(PreparedCurve& prepared, const CurveTemplate& reference, bool flipped, bool given);

  // Those found at first come first, the cheapest in front.
  const std::vector<CurveMatch>& all() const { return matches_; }
  size_t found() const { return found_; }

  // Shape hardly says where a round curve starts. This adds the match that turns a closed one by `turn`,
  // unless it is there already or its cost is sure to be over `most_cost`.
  void add_turned(const CurveTemplate& reference, double turn, double most_cost);

  // Drops those again, so that a ranking does not depend on the rankings before it.
  void drop_turned() { matches_.resize(found_); }

 private:
  void find_closed(const CurveTemplate& reference, bool given);
  void add(const CurveTemplate& reference, CurveMatch match);

  PreparedCurve* prepared_ = nullptr;
  int orientation_ = 0;
  // Of a closed curve whose start is sought: its context costs, and a lower bound on a match at each shift.
  std::shared_ptr<const MatchCosts> context_costs_;
  Eigen::ArrayXf costs_by_shift_;
  std::vector<CurveMatch> matches_;
  size_t found_ = 0;
};

// A path from the kMatchSteps + 1 positions of a match, smoothed and made to rise all the way.
Vector path_from(const Eigen::ArrayXd& places, bool closed);

// Works out what follows from a match's path.
void describe_match(PreparedCurve& prepared, const CurveTemplate& reference, CurveMatch& match);

// How far apart two matches put the template's points on average, as a fraction of the length.
double distance_between(const CurveMatch& a, const CurveMatch& b);

// Nearer matches than this are no rivals, since the search for the marks brings them together.
inline constexpr double kDistinctMatch = 0.125;

// The curve's points along a path, in its own frame, as in procrustes.h.
Vector shape_along(PreparedCurve& prepared, const CurveMatch& match);

// (kMatchSteps + 1, columns): the curve's profile along a path, of unit norm.
Matrix profile_along(PreparedCurve& prepared, const CurveMatch& match);

// Whether the images count in the cost of this curve's matches.
inline bool is_guided(const PreparedCurve& prepared, const CurveTemplate& reference) {
  return prepared.has_profile() && reference.profile.size() > 0;
}

// Between the profiles at each point of the curve and of the template. Along a match they sum to about
// weight * (1 - likeness). They are empty unless it is guided.
MatchCosts profile_costs(PreparedCurve& prepared, int orientation, const CurveTemplate& reference,
                         double weight);

// Where a position on the outline lies along a path, as a fraction of it.
double place_along(const SmoothCurve& curve, const Vector& path, double position);

}  // namespace mdlshape
