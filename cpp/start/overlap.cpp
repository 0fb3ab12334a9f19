#include "start/overlap.h"

#include "geometry/procrustes.h"
#include "geometry/smoothing.h"
#include "support/knob.h"

namespace mdlshape {
namespace {

constexpr int kScalesEachWay = 12;
constexpr double kScaleStep = 1.06;    // so that either curve may be twice as long as the other
constexpr double kLeastOverlap = 0.4;  // of each

// The unit directions of the edges between the points, as x and y.
Eigen::ArrayX2f directions_of(const Points& points) {
  const Index n = points.rows() - 1;
  Eigen::ArrayX2f edges = (points.bottomRows(n) - points.topRows(n)).cast<float>();
  return edges.colwise() / (edges.square().rowwise().sum() + 1e-20f).sqrt();
}

}  // namespace

Window find_overlap(const SmoothCurve& curve, const Vector& template_shape) {
  const Eigen::ArrayX2f wanted = directions_of(points_of(template_shape));
  Window best;
  double lowest = std::numeric_limits<double>::infinity();
  for (int scale = -kScalesEachWay; scale <= kScalesEachWay; ++scale) {
    const Index steps = std::lround(kMatchSteps * std::pow(kScaleStep, scale));
    const Eigen::ArrayX2f own = directions_of(curve.at(Vector::LinSpaced(steps + 1, 0, 1)));
    // The template's first edge lies on the curve's edge `offset`.
    for (Index offset = -kMatchSteps; offset < steps; ++offset) {
      const Index first = std::max<Index>(offset, 0), count = std::min(offset + kMatchSteps, steps) - first;
      if (double(count) < kLeastOverlap * double(std::max(steps, kMatchSteps))) continue;
      const auto x = own.col(0).segment(first, count), y = own.col(1).segment(first, count);
      const auto u = wanted.col(0).segment(first - offset, count),
                 v = wanted.col(1).segment(first - offset, count);
      const Complex agreement((x * u + y * v).sum(), (x * v - y * u).sum());
      const double miss = 1 - std::sqrt(squared(agreement)) / double(count);
      // Any two short pieces look alike, so a small overlap has to fit much better.
      const double shared = double(count * count) / double(steps * kMatchSteps);
      if (const double cost = (miss + KNOB(ofloor, 0.005)) / std::pow(shared, KNOB(opow, 1)); cost < lowest) {
        lowest = cost;
        best = {double(offset) / double(steps), double(offset + kMatchSteps) / double(steps)};
      }
    }
  }
  return best;
}

}  // namespace mdlshape
