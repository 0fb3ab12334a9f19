#include "start/image_starts.h"

#include <numeric>
#include <random>

#include "start/typicality.h"
#include "support/spread.h"

namespace mdlshape {
namespace {

// Enough to tell an agreement from chance, at a fixed cost for a large set.
constexpr size_t kTestedSpecimens = 32;
// An agreement must pass the first by so many standard errors. Blurred noise comes nearly up to it,
// and at twice as much, real images are passed over.
constexpr double kLeastAgreement = 0.08, kStandardErrors = 2;
constexpr double kUsualDeviation = 0.2;  // which counts as two more specimens

// The profiles as they were registered in one way, and how well each agreed with those before it.
struct Agreement {
  Matrix sum;
  std::vector<double> scores;

  void add(const Matrix& profile) { sum = sum.size() > 0 ? Matrix(sum + profile) : profile; }

  bool is_significant() const {
    if (scores.empty()) return false;
    const double count = double(scores.size());
    const auto [mean, deviation] = mean_spread(scores);
    const double variance =
        (count * deviation * deviation + 2 * kUsualDeviation * kUsualDeviation) / (count + 1);
    return mean - kLeastAgreement > kStandardErrors * std::sqrt(variance / count);
  }
};

// Each harmonic is shifted at random, and alike in all bands. Each band then gets its own values back, in
// their new order, so that specks are matched by specks.
Matrix scrambled(const Matrix& profile, std::mt19937& random) {
  const Eigen::ArrayXd angles = Eigen::ArrayXd::LinSpaced(kMatchSteps + 1, 0, 2 * kPi).head(kMatchSteps);
  const Eigen::ArrayXd cosines = angles.cos();
  Eigen::ArrayXd kernel = Eigen::ArrayXd::Zero(kMatchSteps);
  for (Index harmonic = 1; harmonic < kMatchSteps / 2; ++harmonic) {
    const Index phase = random() % kMatchSteps;
    for (Index j = 0; j < kMatchSteps; ++j) kernel[j] += cosines[(harmonic * j + phase) % kMatchSteps];
  }
  const Matrix filter = Matrix::NullaryExpr(kMatchSteps + 1, kMatchSteps, [&](Index row, Index column) {
    return kernel[cyclic_step(row - column)];
  });
  Matrix decoy = filter * profile.topRows(kMatchSteps);
  std::vector<Index> order(decoy.rows());
  for (Index band = 0; band < decoy.cols(); ++band) {
    Vector values = profile.col(band);
    std::sort(values.begin(), values.end());
    std::iota(order.begin(), order.end(), 0);
    std::sort(order.begin(), order.end(), [&](Index a, Index b) { return decoy(a, band) < decoy(b, band); });
    decoy(order, band) = values;
  }
  return decoy.normalized();
}

}  // namespace

bool learn_profiles(SetRegistration& set, const std::vector<Ends>& ends) {
  for (const Specimen* specimen : set.specimens) {
    for (const std::optional<PreparedCurve>& prepared : specimen->curves) {
      if (prepared && !prepared->has_profile()) return false;
    }
  }
  // Faint images cannot lead the starts, but may agree where shape has put them.
  std::vector<Agreement> by_shape(ends.size()), by_images(ends.size());
  Template reference = set.reference, decoy = reference;
  const Conventions none = no_conventions(ends.size());
  std::mt19937 random(1);
  for (Specimen* specimen : most_typical(set.specimens, ends, kTestedSpecimens, *set.work)) {
    const auto registered_to = [&](const Template& own) {
      return SpecimenMatches(*specimen, own, set.rules).rank(own, none, set.rules)[0];
    };
    const auto row = std::find(set.specimens.begin(), set.specimens.end(), specimen) - set.specimens.begin();
    const Registration &before = set.rankings[row][0], by_profile = registered_to(reference),
                       by_decoy = registered_to(decoy);
    for (size_t c = 0; c < ends.size(); ++c) {
      if (!specimen->curves[c]) continue;
      const Matrix as_it_was = profile_along(*specimen->curves[c], *before.curves[c]);
      if (by_shape[c].sum.size() > 0) {
        by_shape[c].scores.push_back(as_it_was.cwiseProduct(by_shape[c].sum.normalized()).sum());
        by_images[c].scores.push_back(
            std::log(by_decoy.curves[c]->profile_residual() / by_profile.curves[c]->profile_residual()));
      }
      by_shape[c].add(as_it_was);
      by_images[c].add(profile_along(*specimen->curves[c], *by_profile.curves[c]));
      reference.curves[c].profile = by_images[c].sum.normalized();
      decoy.curves[c].profile = scrambled(reference.curves[c].profile, random);
    }
  }
  for (size_t c = 0; c < ends.size(); ++c) {
    if (by_images[c].is_significant()) {
      set.reference.curves[c].profile = reference.curves[c].profile;
    } else if (by_shape[c].is_significant()) {
      set.reference.curves[c].profile = by_shape[c].sum.normalized();
    }
  }
  return set.reference.has_profiles();
}

}  // namespace mdlshape
