#include "start/typicality.h"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace mdlshape {
namespace {

// Sums round each point's rings do not depend on the direction, and sorting them takes out the start.
Vector distances_from_usual(const Specimens& specimens, size_t c, Ends ends, const Work& work) {
  const Index count = Index(specimens.size()), points = points_along(kMatchSteps, ends == Ends::kClosed);
  Eigen::MatrixXf profiles = Eigen::MatrixXf::Zero(kRadiusBins * points, count);
  work.for_blocks(count, kSpecimensPerBlock, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      if (!specimens[i]->curves[c]) continue;
      const Contexts& contexts = specimens[i]->curves[c]->contexts(0);
      for (Index ring = 0; ring < kRadiusBins; ++ring) {
        auto sums = profiles.col(i).segment(ring * points, points);
        sums = contexts.middleRows<kAngleBins>(ring * kAngleBins).colwise().sum().transpose();
        std::sort(sums.begin(), sums.end());
      }
    }
  });
  const auto present = std::count_if(specimens.begin(), specimens.end(),
                                     [&](auto* one) { return one->curves[c].has_value(); });
  const Eigen::VectorXf mean = profiles.rowwise().sum() / float(std::max<Index>(present, 1));
  return (profiles.colwise() - mean).colwise().squaredNorm().cast<double>();
}

}  // namespace

Specimens most_typical(const Specimens& specimens, const std::vector<Ends>& ends, size_t count,
                       const Work& work) {
  Vector distances = Vector::Zero(Index(specimens.size()));
  for (size_t c = 0; c < ends.size(); ++c) distances += distances_from_usual(specimens, c, ends[c], work);
  const auto rank = [&](size_t i) {
    const bool is_side_unknown = !specimens[i]->flipped.has_value();
    return std::tuple(is_side_unknown, specimens[i]->points.real().isNaN().count(), distances[Index(i)]);
  };
  std::vector<size_t> order(specimens.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](size_t a, size_t b) { return rank(a) < rank(b); });

  Specimens chosen;
  std::vector<bool> seen(ends.size());
  for (size_t i : order) {
    bool adds_a_curve = false;
    for (size_t c = 0; c < ends.size(); ++c) {
      if (!specimens[i]->curves[c] || seen[c]) continue;
      seen[c] = true;
      adds_a_curve = true;
    }
    if (chosen.size() < count || adds_a_curve) chosen.push_back(specimens[i]);
  }
  return chosen;
}

}  // namespace mdlshape
