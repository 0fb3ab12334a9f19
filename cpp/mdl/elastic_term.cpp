#include "mdl/elastic_term.h"

#include <cmath>

#include "geometry/procrustes.h"

namespace mdlshape {
namespace {

// Directions that agree within about three degrees count as equal.
constexpr double kElasticFloor = 3e-3;
// An edge across a cusp has no direction to speak of. Below this share of the usual length, its velocity
// fades.
constexpr double kShortEdge = 0.3;

}  // namespace

void ElasticTerm::prepare(CurveSamples& samples, Index i) {
  const CurveSample& curve = samples.curves[i];
  const Index n = samples.lengths.rows();
  auto x = samples.velocities.col(i).head(n).array(), y = samples.velocities.col(i).tail(n).array();
  auto lengths = samples.lengths.col(i).array();
  x = curve.x.tail(n) - curve.x.head(n);
  y = curve.y.tail(n) - curve.y.head(n);
  lengths = (x.square() + y.square() + std::pow(kShortEdge / double(n), 2)).sqrt();
  const double total = samples.totals[i] = ((x.square() + y.square()) / lengths).sum() + 1e-30;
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

  const double total = samples.totals[i];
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
  const auto x = samples.velocities.col(i).head(n).array(), y = samples.velocities.col(i).tail(n).array();
  const Eigen::ArrayXd scales = 2 * slope / samples.lengths.col(i).array().square();
  // The parts of the tangent at each end of an edge along it, halved, and across it.
  const auto along = [&](Index end) {
    return 0.5 * (x * curve.x_slope.segment(end, n) + y * curve.y_slope.segment(end, n));
  };
  const auto across = [&](Index end) {
    return x * curve.y_slope.segment(end, n) - y * curve.x_slope.segment(end, n);
  };
  for (Index end : {0, 1})
    hessian.diagonal.segment(end, n) += scales * (along(end).square() + across(end).square());
  hessian.off_diagonal -= scales * (along(0) * along(1) + across(0) * across(1));

  // What Gauss-Newton leaves out is large where an edge is far from the mean's and the curve wavers, as at
  // pixel steps and at cusps. Its size is added whatever its sign, so that steps do not roll off small
  // ridges.
  const Complex turn = inner(mean, samples.velocities.col(i));
  const auto mean_x = mean.head(n).array(), mean_y = mean.tail(n).array();
  const auto misses = (x - turn.real() * mean_x + turn.imag() * mean_y).square() +
                      (y - turn.real() * mean_y - turn.imag() * mean_x).square();
  const auto second_differences = [&](const Eigen::ArrayXd& values) {
    return values.head(n - 1) - 2 * values.segment(1, n - 1) + values.tail(n - 1);
  };
  const auto wavers = second_differences(curve.x_slope).square() + second_differences(curve.y_slope).square();
  hessian.diagonal.segment(1, n - 1) +=
      scales.head(n - 1) * (misses.head(n - 1) * wavers * (1 / double(n))).sqrt();
}

}  // namespace mdlshape
