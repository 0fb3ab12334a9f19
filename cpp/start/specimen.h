// A specimen made ready for matching: its loose landmarks, and smooth copies of its curves in each of the
// orientations in which they might be taken.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <vector>

#include "geometry/ends.h"
#include "geometry/profile.h"
#include "match/shape_context.h"

namespace mdlshape {

// Curves are matched at the ends of this many equal steps.
inline constexpr Index kMatchSteps = 64;

inline constexpr Index kContextRows = kAngleBins * kRadiusBins;

// The bits of an orientation. Orientation 0 is the curve as it is.
inline constexpr int kReversed = 1, kMirrored = 2;

// A user's word that a place along the template belongs at a position on one specimen's curve.
struct Anchor {
  double place, position;
  double slack;  // by how much a match may miss it, for the search for the marks to make up
  Index mark;    // the one at that place
  bool exact;    // whether that mark must lie just there. If not, it only tells how the curve is turned
};

class PreparedCurve {
 public:
  // `landmarks` are positions on the outline, NaN where unknown.
  PreparedCurve(SmoothCurve curve, Vector landmarks);

  // `profile` must outlive the curve. `origin` is as in Profile.
  void set_profile(const OutlineProfile& profile, double origin) {
    given_ = &profile;
    origin_ = origin;
  }
  bool has_profile() const { return given_ != nullptr; }

  bool closed() const { return curves_[0]->closed(); }
  const Vector& landmarks() const { return landmarks_; }

  std::vector<Anchor> anchors;

  // All are worked out on first use, so a curve belongs to one thread at a time.
  const SmoothCurve& curve(int orientation);

  // The square roots of the shape contexts, whose dot product measures their likeness.
  const Contexts& contexts(int orientation);

  // At kMatchSteps spans, for matching, or else at the cost's number of samples.
  const Profile& profile(int orientation, Index spans = kMatchSteps);

 private:
  Vector landmarks_;
  std::array<std::optional<SmoothCurve>, 4> curves_;
  std::array<Contexts, 4> contexts_;
  const OutlineProfile* given_ = nullptr;
  double origin_ = 0;
  std::map<std::pair<int, Index>, Profile> profiles_;
};

struct Specimen {
  std::vector<std::optional<PreparedCurve>> curves;  // empty where one is missing
  Eigen::ArrayXcd points;                            // NaN where one is missing
  std::optional<bool> flipped;                       // whether to model its mirror image, if the user knows

  Complex point(Index k, bool mirror) const { return mirror ? std::conj(points[k]) : points[k]; }
};

using Specimens = std::vector<Specimen*>;

// Specimens to a thread at a time, where each takes tens of microseconds.
inline constexpr Index kSpecimensPerBlock = 16;

inline bool is_known(Complex point) { return !std::isnan(point.real() + point.imag()); }

}  // namespace mdlshape
