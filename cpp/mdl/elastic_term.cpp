#include "mdl/elastic_term.h"

#include <cmath>

#include "geometry/procrustes.h"

namespace mdlshape {
namespace {

// Directions that agree within about three degrees count as equal.
constexpr double kElasticFloor = 3e-3;

}  // namespace

void ElasticTerm::prepare(CurveSamples& samples, Index i) {
  const CurveSample& curve = samples.curves[i];
  const Index n = samples.lengths.rows();
  auto x = samples.velocities.col(i).head(n).array(), y = samples.velocities.col(i).tail(n).array();
  auto lengths = samples.lengths.col(i).array();
  x = curve.x.tail(n) - curve.x.head(n);
  y = curve.y.tail(n) - curve.y.head(n);
  lengths = (x.square() + y.square() + 1e-30).sqrt();
  const double total = lengths.sum();
  for (Index edge = 0; edge < n; ++edge) {
    const double scale = 1 / std::sqrt(lengths[edge] * total);
    x[edge] *= scale;
    y[edge] *= scale;
  }
}

double ElasticTerm::fit(const CurveSamples& samples, double weight) {
  // The eigenvalue's error is the square of the mean's, so a rough mean will do.
  const double variance =
      1 - find_mean(samples.velocities, mean, 1e-5) / double(samples.count()) + kElasticFloor;
  slope = weight / variance;
  return weight * std::log(variance / kElasticFloor);
}

double ElasticTerm::evaluate(const CurveSamples& samples, Index i, VectorRef gradient,
                             Matrix& scratch) const {
  const auto velocity = samples.velocities.col(i);
  const Index n = samples.lengths.rows();
  const Complex agreement = inner(mean, velocity);
  scratch.resize(2 * n, 1);
  scratch.col(0) = velocity * squared(agreement);
  add_multiple(scratch.col(0), -agreement, mean);

  const double total = samples.lengths.col(i).sum();
  const double per_total = 1 / total;
  const double *x = velocity.data(), *y = x + n, *lengths = samples.lengths.col(i).data();
  double *by_x = scratch.data(), *by_y = by_x + n;
  for (Index edge = 0; edge < n; ++edge) {
    const double inverse = 1 / lengths[edge], scale = 2 * slope * std::sqrt(inverse * per_total);
    // Along itself an edge changes its velocity only half as much as across.
    const double along = 0.5 * (by_x[edge] * x[edge] + by_y[edge] * y[edge]) * inverse * total;
    by_x[edge] = scale * (by_x[edge] - along * x[edge]);
    by_y[edge] = scale * (by_y[edge] - along * y[edge]);
  }
  const CurveSample& curve = samples.curves[i];
  const auto by_edge_x = scratch.col(0).head(n).array(), by_edge_y = scratch.col(0).tail(n).array();
  gradient.tail(n).array() += by_edge_x * curve.x_slope.tail(n) + by_edge_y * curve.y_slope.tail(n);
  gradient.head(n).array() -= by_edge_x * curve.x_slope.head(n) + by_edge_y * curve.y_slope.head(n);
  return slope * (1 - squared(agreement));
}

void ElasticTerm::add_hessian(const CurveSamples& samples, Index i, CurveHessian& hessian) const {
  const CurveSample& curve = samples.curves[i];
  const Index n = samples.lengths.rows();
  for (Index edge = 0; edge < n; ++edge) {
    const double length = samples.lengths(edge, i), scale = 2 * slope / (length * length);
    const double x = samples.velocities(edge, i), y = samples.velocities(n + edge, i);
    // The parts of the tangent along the edge, halved, and across it.
    const auto parts = [&](Index at) {
      return Eigen::Vector2d(0.5 * (x * curve.x_slope[at] + y * curve.y_slope[at]),
                             x * curve.y_slope[at] - y * curve.x_slope[at]);
    };
    const Eigen::Vector2d from = parts(edge), to = parts(edge + 1);
    hessian.diagonal[edge] += scale * from.squaredNorm();
    hessian.diagonal[edge + 1] += scale * to.squaredNorm();
    hessian.off_diagonal[edge] -= scale * from.dot(to);
  }
}

}  // namespace mdlshape
