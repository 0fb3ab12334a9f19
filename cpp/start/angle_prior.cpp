#include "start/angle_prior.h"

#include <algorithm>

#include "geometry/similarity.h"

namespace mdlshape {
namespace {

// In turns. A match gives no finer angle than the least spread. Beyond the most, a peak would take in a
// quarter turn either way, and tell nothing.
constexpr double kLeastSpread = 0.03, kMostSpread = 0.1;
// Where the fit of the mixture begins, and its rounds. It converges, so half or twice these change little.
constexpr double kFirstSpread = 0.06, kFirstStrayShare = 0.3;
constexpr int kFitRounds = 8;
// What it costs to state the peak's centre to a twentieth of a turn.
constexpr double kCentreNats = 3;
// The half width of the kernel that finds the peak, which is the greatest spread.
constexpr double kPeakReach = kMostSpread;
// Keeps the time linear in the specimens.
constexpr size_t kMostPeaksTried = 64;

double peak_density(const AnglePrior& prior, double angle) {
  const double deviations = wrapped(angle - prior.centre) / prior.spread;
  return (1 - prior.stray_share) * std::exp(-0.5 * deviations * deviations) /
         (std::sqrt(2 * kPi) * prior.spread);
}

}  // namespace

double AnglePrior::length(double angle) const {
  return is_uniform() ? 0 : -std::log(stray_share + peak_density(*this, angle));
}

AnglePrior fit_angle_prior(const std::vector<double>& angles, double by_chance, double more_strays) {
  if (angles.size() < 2) return {};
  const double count = double(angles.size());
  AnglePrior prior{densest(angles, true), kFirstSpread, kFirstStrayShare};
  for (int round = 0; round < kFitRounds; ++round) {
    double followers = 1e-9, sum = 0, squares = 0;
    for (double angle : angles) {
      const double peak = peak_density(prior, angle), weight = peak / (peak + prior.stray_share);
      const double miss = wrapped(angle - prior.centre);
      followers += weight;
      sum += weight * miss;
      squares += weight * miss * miss;
    }
    const double shift = sum / followers, variance = std::max(squares / followers - shift * shift, 0.0);
    prior = {prior.centre + shift, std::clamp(std::sqrt(variance), kLeastSpread, kMostSpread),
             (std::max(count - followers, 0.0) + more_strays) / (count + 1)};
  }
  // Stating the spread and the share takes half the log of the count each.
  double length = kCentreNats + std::log(count) + by_chance * count;
  for (double angle : angles) length += prior.length(angle);
  return length < 0 ? prior : AnglePrior{};
}

double densest(std::vector<double> values, bool cyclic) {
  std::sort(values.begin(), values.end());
  double best = 0, most = -1;
  for (size_t i = 0; i < values.size(); i += 1 + (values.size() - 1) / kMostPeaksTried) {
    double near = 0;
    for (double value : values) {
      near += std::max(kPeakReach - std::abs(cyclic ? wrapped(value - values[i]) : value - values[i]), 0.0);
    }
    if (near > most + 1e-9) {
      most = near;
      best = values[i];
    }
  }
  return best;
}

double entropy(double share) {
  return share <= 0 || share >= 1 ? 0 : -share * std::log(share) - (1 - share) * std::log(1 - share);
}

}  // namespace mdlshape
