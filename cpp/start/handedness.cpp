#include "start/handedness.h"

#include "support/spread.h"

namespace mdlshape {
namespace {

// In nats. A notice of mirror images has to be right, so the evidence must pass what would merely pay for it:
// for each specimen, for the set, and for the one that is named. Without the set's, small sets draw false
// ones.
constexpr double kCautionForEach = 0.2, kCautionForSet = 6.8, kCautionForOne = 3;
// Asymmetry levels off as it grows, so even a feature that lies anywhere from left to right saves up to 0.3.
constexpr double kLeastSaving = 0.35;
// Below this, asymmetries differ by how the curves happen to be sampled.
constexpr double kAsymmetryNoise = 0.002;

std::optional<double> asymmetry_of(const Registrations& ranked) {
  std::array<double, 2> least{INFINITY, INFINITY};
  for (const Registration& one : ranked) least[one.flipped] = std::min(least[one.flipped], one.misfit);
  return std::isfinite(least[1] - least[0]) ? std::optional(least[1] - least[0]) : std::nullopt;
}

}  // namespace

bool Handedness::is_mirror_image(const Registrations& ranked) const {
  const double odds_against = std::log((1 - flipped_share) / flipped_share);
  return handed && -sharpness * asymmetry_of(ranked).value_or(0) > odds_against + kCautionForOne;
}

Handedness find_handedness(const std::vector<Registrations>& rankings) {
  std::vector<double> sizes;
  double flipped = 0;
  for (const Registrations& ranked : rankings) {
    if (const auto asymmetry = asymmetry_of(ranked)) {
      sizes.push_back(std::abs(*asymmetry));
      if (*asymmetry < 0) ++flipped;
    }
  }
  if (sizes.empty()) return {};
  const double count = double(sizes.size());
  const Spread size = mean_spread(sizes);
  const double variance = size.deviation * size.deviation + kAsymmetryNoise * kAsymmetryNoise;
  // Stating each one's side and then its place in the cluster, against its place in a scatter about zero.
  const double saving = 0.5 * std::log1p(size.centre * size.centre / variance) - entropy(flipped / count);
  // Two specimens' worth goes into the cluster's own centre and spread.
  return {saving > kLeastSaving && (count - 2) * (saving - kCautionForEach) > kCautionForSet,
          expected_share(flipped, count), 2 * size.centre / variance};
}

}  // namespace mdlshape
