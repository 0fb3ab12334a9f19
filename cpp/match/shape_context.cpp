#include "match/shape_context.h"

#include <cmath>
#include <vector>

namespace mdlshape {
namespace {

template <class AngleMap>
Contexts reversed_with_angles(const Contexts& contexts, AngleMap angle_map) {
  Contexts result(contexts.rows(), contexts.cols());
  for (Index bin = 0; bin < contexts.rows(); ++bin) {
    const Index angle = bin % kAngleBins;
    result.row(bin - angle + angle_map(angle) % kAngleBins) = contexts.row(bin).reverse();
  }
  return result;
}

}  // namespace

Contexts shape_contexts(PointsView points, PointsView directions) {
  const Index n = points.rows();
  require(n >= 2 && directions.rows() == n, "shape contexts need at least two points, each with a direction");
  Points centred = points.rowwise() - points.colwise().mean();
  centred /= centred.cwiseAbs().maxCoeff() + 1e-300;
  const Eigen::ArrayXf x = centred.col(0).cast<float>(), y = centred.col(1).cast<float>();
  double total = 0;
  for (Index i = 0; i < n; ++i) total += ((x - x[i]).square() + (y - y[i]).square()).sqrt().sum();
  const float outer = float(std::pow(2 * total / double(n * (n - 1)), 2));

  constexpr int kOutside = int(kAngleBins * kRadiusBins);
  Contexts contexts(kOutside, n);
  std::vector<int> bins(n);
  for (Index i = 0; i < n; ++i) {
    // The sectors are centred on the direction, since that is where the points of a straight edge lie.
    const Eigen::Vector2f along = directions.row(i).normalized().cast<float>();
    const float own_x = x[i], own_y = y[i], cosine = along.x(), sine = along.y();
    const float *all_x = x.data(), *all_y = y.data();
    int* bin = bins.data();
    for (Index j = 0; j < n; ++j) {
      const float dx = all_x[j] - own_x, dy = all_y[j] - own_y, distance = dx * dx + dy * dy;
      const float ahead = dx * cosine + dy * sine, left = dy * cosine - dx * sine;
      const float a = std::abs(ahead), b = std::abs(left);
      int angle = int(b > 0.26794919f * a) + int(b > a) + int(b > 3.7320508f * a);
      angle = ahead < 0 ? 6 - angle : angle;
      angle = ((left < 0) & (angle > 0)) ? 12 - angle : angle;
      const int ring = int(distance > outer / 256) + int(distance > outer / 64) + int(distance > outer / 16) +
                       int(distance > outer / 4);
      bin[j] = distance > outer ? kOutside : ring * int(kAngleBins) + angle;
    }
    bin[i] = kOutside;
    // Neighbours often share a bin, and would wait for each other on a single counter.
    int counts[2][kOutside + 4] = {};
    for (Index j = 0; j < n; ++j) ++counts[j & 1][bin[j]];
    const float share = 1.f / float(std::max<Index>(n - counts[0][kOutside] - counts[1][kOutside], 1));
    for (int k = 0; k < kOutside; ++k) contexts(k, i) = float(counts[0][k] + counts[1][k]) * share;
  }
  return contexts;
}

Points tangents_of(PointsView points, bool closed) {
  const Index last = points.rows() - 1;
  Points tangents(points.rows(), 2);
  for (Index i = 0; i <= last; ++i) {
    tangents.row(i) = points.row(i < last ? i + 1
                                 : closed ? 0
                                          : last) -
                      points.row(i > 0    ? i - 1
                                 : closed ? last
                                          : 0);
  }
  return tangents;
}

Contexts reversed_contexts(const Contexts& contexts) {
  return reversed_with_angles(contexts, [](Index angle) { return angle + kAngleBins / 2; });
}

Contexts reversed_mirror_contexts(const Contexts& contexts) {
  return reversed_with_angles(contexts, [](Index angle) { return 3 * kAngleBins / 2 - angle; });
}

}  // namespace mdlshape
