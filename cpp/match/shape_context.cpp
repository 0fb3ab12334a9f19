#include "match/shape_context.h"

#include <algorithm>
#include <cmath>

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

// The points in single precision, in units of twice their mean distance, which is where the last ring ends.
std::pair<Eigen::ArrayXf, Eigen::ArrayXf> in_ring_units(PointsView points, PointsView directions) {
  const Index n = points.rows();
  require(n >= 2 && directions.rows() == n, "shape contexts need at least two points, each with a direction");
  Points centred = points.rowwise() - points.colwise().mean();
  centred /= centred.cwiseAbs().maxCoeff() + 1e-300;
  const Eigen::ArrayXf x = centred.col(0).cast<float>(), y = centred.col(1).cast<float>();
  double total = 1e-30;
  for (Index i = 0; i < n; ++i) total += ((x - x[i]).square() + (y - y[i]).square()).sqrt().sum();
  const float scale = float(double(n * (n - 1)) / (2 * total));
  return {x * scale, y * scale};
}

// The sector and the ring of each point as seen from point i, where past(a, b) tells whether a lies past b.
// The sectors are centred on the direction, since that is where the points of a straight edge lie.
template <class Number, class Past>
void find_bins(const Eigen::ArrayXf& x, const Eigen::ArrayXf& y, Index i, Eigen::Vector2f along, Past past,
               Number* __restrict sectors, Number* __restrict rings) {
  const float own_x = x[i], own_y = y[i], cosine = along.x(), sine = along.y();
  const float *all_x = x.data(), *all_y = y.data();
  for (Index j = 0, n = x.size(); j < n; ++j) {
    const float dx = all_x[j] - own_x, dy = all_y[j] - own_y, distance = dx * dx + dy * dy;
    const float ahead = dx * cosine + dy * sine, left = dy * cosine - dx * sine;
    const float a = std::abs(ahead), b = std::abs(left);
    Number sector = past(b, 0.26794919f * a) + past(b, a) + past(b, 3.7320508f * a);
    sector = ahead < 0 ? 6 - sector : sector;
    sectors[j] = ((left < 0) & (sector > 0)) ? 12 - sector : sector;
    rings[j] = past(distance, 1.f / 256) + past(distance, 1.f / 64) + past(distance, 1.f / 16) +
               past(distance, 1.f / 4) + past(distance, 1.f);
  }
  rings[i] = Number(kRadiusBins);
}

}  // namespace

Contexts shape_contexts(PointsView points, PointsView directions) {
  const auto [x, y] = in_ring_units(points, directions);
  const Index n = points.rows();
  constexpr int kInside = int(kAngleBins * kRadiusBins);
  Contexts contexts(kInside, n);
  Eigen::ArrayXi sectors(n), rings(n), bins(n);
  for (Index i = 0; i < n; ++i) {
    find_bins(
        x, y, i, directions.row(i).normalized().cast<float>(), [](float a, float b) { return int(a > b); },
        sectors.data(), rings.data());
    bins = (rings * int(kAngleBins) + sectors).min(kInside);
    // Neighbours often share a bin, and would wait for each other on a single counter.
    int counts[2][kInside + 4] = {};
    for (Index j = 0; j < n; ++j) ++counts[j & 1][bins[j]];
    const float share = 1.f / float(std::max<Index>(n - counts[0][kInside] - counts[1][kInside], 1));
    for (int k = 0; k < kInside; ++k) contexts(k, i) = float(counts[0][k] + counts[1][k]) * share;
  }
  return contexts;
}

Contexts blended_contexts(PointsView points, PointsView directions) {
  const auto [x, y] = in_ring_units(points, directions);
  const Index n = points.rows();
  const auto ramp = [](float a, float b) {
    return std::min(std::max(0.5f + 6 * (a - b) / (a + b + 1e-20f), 0.f), 1.f);
  };
  Contexts contexts(kAngleBins * kRadiusBins, n);
  Eigen::ArrayXf sectors(n), rings(n);
  for (Index i = 0; i < n; ++i) {
    find_bins(x, y, i, directions.row(i).normalized().cast<float>(), ramp, sectors.data(), rings.data());
    // A column for each bin holds its own share, and those of the next sector, the next ring, and both.
    Eigen::Array<float, 4, (kAngleBins + 1) * (kRadiusBins + 1)> cells;
    cells.setZero();
    for (Index j = 0; j < n; ++j) {
      const int sector = int(sectors[j]), ring = int(rings[j]);
      const float round = sectors[j] - float(sector), out = rings[j] - float(ring);
      cells.col(ring * (kAngleBins + 1) + sector) +=
          Eigen::Array4f(1 - round, round, 1 - round, round) * Eigen::Array4f(1 - out, 1 - out, out, out);
    }
    Eigen::Array<float, kAngleBins + 2, kRadiusBins + 1> counts;
    counts.setZero();
    for (int corner = 0; corner < 4; ++corner) {
      counts.block<kAngleBins + 1, kRadiusBins>(corner % 2, corner / 2) +=
          cells.row(corner)
              .reshaped(Eigen::fix<kAngleBins + 1>, Eigen::fix<kRadiusBins + 1>)
              .leftCols<kRadiusBins>();
    }
    counts.row(0) += counts.row(kAngleBins);
    const auto inside = counts.topLeftCorner<kAngleBins, kRadiusBins>();
    Eigen::Array<float, kAngleBins, kRadiusBins>::Map(&contexts(0, i)) =
        inside * (1 / std::max(inside.sum(), 1.f));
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
