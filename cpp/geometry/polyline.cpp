#include "geometry/polyline.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace mdlshape {

Polyline::Polyline(PointsView vertices, bool closed) : closed_(closed) {
  const Index count = vertices.rows();
  vertices_.reserve(count + 1);
  positions_.reserve(count + 1);
  for (Index i = 0; i < count + (closed && count > 0); ++i) {
    const Complex vertex(vertices(i < count ? i : 0, 0), vertices(i < count ? i : 0, 1));
    if (i > 0) {
      const double longer = length_ + std::sqrt(squared(vertex - vertices_.back()));
      // An edge lost in rounding would have no width as a fraction of the length.
      if (longer <= length_ * (1 + 1e-15)) continue;
      length_ = longer;
    }
    vertices_.push_back(vertex);
    positions_.push_back(length_);
  }
  require(length_ > 0 && std::isfinite(length_), "an outline must have a finite length above zero");
  for (double& position : positions_) position /= length_;

  const int edges = int(vertices_.size()) - 1;
  first_edges_.assign(edges + 2, 0);
  for (int edge = 1; edge < edges; ++edge) ++first_edges_[int(positions_[edge] * edges) + 1];
  for (int i = 1; i < edges + 2; ++i) first_edges_[i] += first_edges_[i - 1];
}

double Polyline::in_range(double position) const {
  return closed_ ? position - std::floor(position) : std::clamp(position, 0.0, 1.0);
}

Index Polyline::edge_at(double position) const {
  const Index cell = Index(position * double(vertices_.size() - 1));
  const auto ends = positions_.begin() + 1;
  return std::upper_bound(ends + first_edges_[cell], ends + first_edges_[cell + 1], position) - ends;
}

Complex Polyline::slope(Index edge) const {
  return (vertices_[edge + 1] - vertices_[edge]) *
         (1 / std::max(positions_[edge + 1] - positions_[edge], 1e-100));
}

Complex Polyline::at(double position) const {
  position = in_range(position);
  const Index edge = edge_at(position);
  return vertices_[edge] + slope(edge) * (position - positions_[edge]);
}

Points Polyline::at(VectorView positions) const {
  require(positions.allFinite(), "positions on an outline must be finite");
  Points points(positions.size(), 2);
  for (Index i = 0; i < positions.size(); ++i) {
    const Complex point = at(positions[i]);
    points.row(i) << point.real(), point.imag();
  }
  return points;
}

void Polyline::sample(VectorView positions, CurveSample& out) const {
  for (Index i = 0; i < positions.size(); ++i) {
    const double position = in_range(positions[i]);
    const Index edge = edge_at(position);
    const Complex tangent = slope(edge), point = vertices_[edge] + tangent * (position - positions_[edge]);
    out.x[i] = point.real();
    out.y[i] = point.imag();
    out.x_slope[i] = tangent.real();
    out.y_slope[i] = tangent.imag();
  }
  out.curvature.setZero();
  out.curvature_slope.setZero();
}

Points Polyline::resampled(Index count) const {
  require(count >= 2, "an outline needs at least two points");
  return at(Vector::LinSpaced(count, 0, closed_ ? 1 - 1 / double(count) : 1));
}

double Polyline::locate(Complex point) const {
  double nearest = std::numeric_limits<double>::infinity(), position = 0;
  for (size_t edge = 0; edge + 1 < vertices_.size(); ++edge) {
    const Complex along = vertices_[edge + 1] - vertices_[edge], offset = point - vertices_[edge];
    const double fraction = std::clamp((offset * std::conj(along)).real() / squared(along), 0.0, 1.0);
    if (const double distance = squared(offset - fraction * along); distance < nearest) {
      nearest = distance;
      position = positions_[edge] + fraction * (positions_[edge + 1] - positions_[edge]);
    }
  }
  return position;
}

Complex Polyline::centroid() const {
  Complex sum = 0;
  for (size_t i = 0; i + 1 < vertices_.size(); ++i) {
    sum += (vertices_[i] + vertices_[i + 1] - 2.0 * vertices_[0]) * (positions_[i + 1] - positions_[i]);
  }
  return vertices_[0] + sum / 2.0;
}

Index Polyline::farthest_from(Complex point) const {
  const auto nearer = [&](Complex a, Complex b) { return squared(a - point) < squared(b - point); };
  return std::max_element(vertices_.begin(), vertices_.end(), nearer) - vertices_.begin();
}

double Polyline::signed_area() const {
  double twice = 0;
  for (size_t i = 1; i + 1 < vertices_.size(); ++i) {
    const Complex from = vertices_[i] - vertices_[0], to = vertices_[i + 1] - vertices_[0];
    twice += from.real() * to.imag() - from.imag() * to.real();
  }
  return twice / 2;
}

}  // namespace mdlshape
