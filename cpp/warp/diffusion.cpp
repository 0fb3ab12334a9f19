#include "warp/diffusion.h"

#include <Eigen/SparseCholesky>
#include <algorithm>
#include <limits>

#include "geometry/ends.h"
#include "warp/affine.h"

namespace mdlshape {
namespace {

// Beside their even spacing, neighbours stay within these bounds: they neither pile up nor step over a lobe.
constexpr double kLeastSpacing = 0.2, kMostSpacing = 2.5;

// A closest point is sought within this share of the length, so that it is not across a narrow part.
constexpr double kSearchWindow = 0.1;
constexpr int kSearchSteps = 25, kStarts = 128, kFitRounds = 10, kDiffusionSteps = 200;

// Points of a, and their places on b. A place counts along b in the direction in which a runs.
class Diffusion {
 public:
  Diffusion(const Polyline& a, const Polyline& b, Index count, bool free_ends)
      : b_(b),
        closed_(b.closed()),
        pinned_(!closed_ && !free_ends),
        points_(a.resampled(count)),
        even_(Vector::LinSpaced(count, 0, closed_ ? 1 - 1 / double(count) : 1)) {}

  Vector positions(const Vector& places) const { return backwards_ ? Vector(1 - places.array()) : places; }

  // Takes the start and direction with which evenly spaced points fit best.
  Vector choose_start() {
    double least = std::numeric_limits<double>::infinity();
    std::pair<bool, Vector> best{false, even_};
    for (bool backwards : {false, true}) {
      backwards_ = backwards;
      for (int start = 0; start < (closed_ ? kStarts : 1); ++start) {
        const Vector places = even_.array() + double(start) / kStarts;
        const double miss = (fitted(places) - on_b(places)).squaredNorm();
        if (miss < least) least = miss, best = {backwards, places};
      }
    }
    backwards_ = best.first;
    return best.second;
  }

  // Alternates between the similarity and the closest points.
  Vector fit_closest(const Vector& start) {
    Vector places = start;
    for (int round = 0; round < kFitRounds; ++round) {
      points_ = fitted(places);
      Vector least = Vector::Constant(places.size(), std::numeric_limits<double>::infinity());
      for (int step = -kSearchSteps; step <= kSearchSteps; ++step) {
        const Vector trial = start.array() + kSearchWindow * step / kSearchSteps;
        const Vector misses = (on_b(trial) - points_).rowwise().squaredNorm();
        places = (misses.array() < least.array()).select(trial, places);
        least = least.cwiseMin(misses);
      }
      places = in_order(places);
    }
    return places;
  }

  // Takes implicit time steps, which lengthen for as long as they make the displacement smoother.
  Vector diffuse(Vector places) const {
    double time = 1, least = roughness(places);
    for (int step = 0; step < kDiffusionSteps && time > 1e-2; ++step) {
      const Vector trial = in_order(places + slide(places, time));
      if (const double now = roughness(trial); now < least * (1 - 1e-9)) {
        places = trial, least = now, time = std::min(2 * time, 1e6);
      } else {
        time /= 4;
      }
    }
    return places;
  }

 private:
  Index edges() const { return steps_between(even_.size(), closed_); }
  Points on_b(const Vector& places) const { return b_.at(positions(places)); }
  Points fitted(const Vector& places) const {
    return map_points(fit_motion(points_, on_b(places), AffineKind::kSimilarity), points_);
  }

  double roughness(const Vector& places) const {
    const Points moves = on_b(places) - points_;
    double sum = 0;
    for (Index i = 0; i < edges(); ++i)
      sum += (moves.row((i + 1) % moves.rows()) - moves.row(i)).squaredNorm();
    return sum;
  }

  // One backward Euler step of the heat equation, with each point held to its tangent of b.
  Vector slide(const Vector& places, double time) const {
    const Index n = places.size();
    const double half = even_[1] / 2;
    const Points moves = (on_b(places) - points_) / b_.length();
    Points tangents = (on_b(places.array() + half) - on_b(places.array() - half)) / (2 * half * b_.length());
    if (pinned_) tangents.row(0).setZero(), tangents.row(n - 1).setZero();

    std::vector<Eigen::Triplet<double>> entries;
    Vector forces = Vector::Zero(n);
    for (int i = 0; i < n; ++i) entries.emplace_back(i, i, 1 / time);
    for (int i = 0; i < edges(); ++i) {
      const int j = (i + 1) % int(n);
      forces[i] += tangents.row(i).dot(moves.row(j) - moves.row(i));
      forces[j] -= tangents.row(j).dot(moves.row(j) - moves.row(i));
      entries.emplace_back(i, i, tangents.row(i).squaredNorm());
      entries.emplace_back(j, j, tangents.row(j).squaredNorm());
      entries.emplace_back(std::max(i, j), std::min(i, j), -tangents.row(i).dot(tangents.row(j)));
    }
    Eigen::SparseMatrix<double> system(n, n);
    system.setFromTriplets(entries.begin(), entries.end());
    return Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>>(system).solve(forces);
  }

  // The mean of the nearest sequences above and below the places whose spacing stays within its bounds.
  Vector in_order(const Vector& places) const {
    const Index n = places.size();
    Eigen::ArrayXd above = places;
    if (!closed_) {
      const Eigen::ArrayXd done = even_, left = 1 - done;
      above = above.max(kLeastSpacing * done).min(1 - kLeastSpacing * left);
      if (pinned_) above = above.min(kMostSpacing * done).max(1 - kMostSpacing * left);
    }
    Eigen::ArrayXd below = above;
    const double least = kLeastSpacing * even_[1], most = kMostSpacing * even_[1];
    const Index steps = closed_ ? 2 * n : n - 1;
    for (Index step = 0; step < 2 * steps; ++step) {
      const Index i = (step < steps ? step : 2 * steps - 1 - step) % n, j = (i + 1) % n;
      const double lap = j == 0;
      above[j] = std::max(above[j], above[i] + least - lap);
      above[i] = std::max(above[i], above[j] + lap - most);
      below[j] = std::min(below[j], below[i] + most - lap);
      below[i] = std::min(below[i], below[j] + lap - least);
    }
    return (above + below) / 2;
  }

  const Polyline& b_;
  bool closed_, pinned_, backwards_ = false;
  Points points_;
  Vector even_;
};

}  // namespace

Vector diffuse_along(const Polyline& a, const Polyline& b, Index count, bool free_ends) {
  require(a.closed() == b.closed() && count >= 4, "diffusion needs outlines of one kind, and 4 points");
  Diffusion diffusion(a, b, count, free_ends);
  const Vector start = diffusion.choose_start();
  return diffusion.positions(diffusion.diffuse(diffusion.fit_closest(start)));
}

}  // namespace mdlshape
