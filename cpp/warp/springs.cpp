#include "warp/springs.h"

#include <algorithm>
#include <array>

namespace mdlshape {
namespace {

// Repulsion starts at this fraction of a pair's lesser distance.
constexpr double kElbowRoom = 0.5;

}  // namespace

Springs::Springs(const DeformedMesh& mesh, PointsView targets) : border_(mesh.border), targets_(targets) {
  require(border_ >= 3 && targets.rows() > 0 && border_ + targets.rows() <= mesh.rest.rows(),
          "the landmarks must be inner vertices of the mesh");
  const auto rest = landmarks(mesh.rest), now = landmarks(mesh.deformed);
  for (int second = 0; second < targets.rows(); ++second) {
    for (int first = 0; first < second; ++first) {
      const Eigen::RowVector2d from = now.row(second) - now.row(first);
      const Eigen::RowVector2d to = targets.row(second) - targets.row(first), way = to - from;
      const double least = std::min(to.squaredNorm(), (rest.row(second) - rest.row(first)).squaredNorm());
      const double when = std::clamp(-from.dot(way) / (way.squaredNorm() + 1e-300), 0.0, 1.0);
      if ((from + when * way).squaredNorm() < least * kElbowRoom) {
        encounters_.push_back({first, second, kElbowRoom * std::sqrt(least)});
      }
    }
  }
}

double Springs::miss(const Points& vertices) const {
  return (landmarks(vertices) - targets_).norm() / std::sqrt(double(targets_.rows()));
}

double Springs::value(const Points& vertices) const {
  const auto now = landmarks(vertices);
  double energy = (now - targets_).squaredNorm();
  for (const auto& [first, second, distance] : encounters_) {
    const double overlap = distance * std::max(0.0, distance / (now.row(second) - now.row(first)).norm() - 1);
    energy += overlap * overlap;
  }
  return energy;
}

std::vector<Eigen::Triplet<double>> Springs::derivatives(const Points& vertices, double pull,
                                                         Points& gradient) const {
  const auto now = landmarks(vertices);
  gradient.middleRows(border_, targets_.rows()) += 2 * pull * (now - targets_);
  std::vector<Eigen::Triplet<double>> entries;
  for (int i = 0; i < targets_.size(); ++i) entries.emplace_back(i, i, 2 * pull);
  for (const auto& [first, second, distance] : encounters_) {
    const Eigen::RowVector2d apart = now.row(second) - now.row(first);
    const double crowding = distance / apart.norm(), weight = crowding > 1 ? 2 * pull : 0;
    // The overlap's slope, by the first.
    const Eigen::RowVector2d slope = crowding * crowding * apart.normalized();
    gradient.row(border_ + first) += weight * distance * (crowding - 1) * slope;
    gradient.row(border_ + second) -= weight * distance * (crowding - 1) * slope;
    const Eigen::Vector4d both(slope[0], slope[1], -slope[0], -slope[1]);
    const std::array<int, 4> unknowns{2 * first, 2 * first + 1, 2 * second, 2 * second + 1};
    for (int i = 0; i < 4; ++i) {
      for (int j = 0; j <= i; ++j) entries.emplace_back(unknowns[i], unknowns[j], weight * both[i] * both[j]);
    }
  }
  return entries;
}

}  // namespace mdlshape
