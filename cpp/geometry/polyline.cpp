#include "geometry/polyline.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "geometry/ends.h"

namespace mdlshape {

Polyline::Polyline(PointsView vertices, bool closed)
    : closed_(closed), vertices_(vertices.rows() + 1), positions_(vertices.rows() + 1) {
  const Index count = vertices.rows();
  require(count > 0, "an outline must have a finite length above zero");
  Complex last = vertices_[0] = {vertices(0, 0), vertices(0, 1)};
  int edges = 0;
  double length = 0;
  for (Index i = 1; i <= steps_between(count, closed); ++i) {
    const Complex vertex(vertices(i < count ? i : 0, 0), vertices(i < count ? i : 0, 1));
    const double longer = length + std::sqrt(squared(vertex - last));
    // An edge lost in rounding would have no width as a fraction of the length.
    if (longer <= length * (1 + 1e-15)) continue;
    vertices_[++edges] = last = vertex;
    positions_[edges] = length = longer;
  }
  require(length > 0 && std::isfinite(length), "an outline must have a finite length above zero");
  length_ = length;
  vertices_.resize(edges + 1);
  positions_.resize(edges + 1);
  for (double& position : positions_) position /= length;

  first_edges_.assign(edges + 2, 0);
  for (int edge = 1; edge < edges; ++edge) first_edges_[int(positions_[edge] * edges) + 1] = edge;
  int latest = 0;
  for (int& edge : first_edges_) edge = latest = std::max(latest, edge);
}

// In three passes over a few positions at a time, since each step would otherwise wait for the one before.
template <class Visit>
void Polyline::for_each_point(VectorView positions, Visit visit) const {
  constexpr Index kAtOnce = 64;
  const double *starts = positions_.data(), cells = double(first_edges_.size() - 2), wraps = closed_;
  const Complex* vertices = vertices_.data();
  const int* first_edges = first_edges_.data();
  for (Index first = 0; first < positions.size(); first += kAtOnce) {
    const Index count = std::min(kAtOnce, positions.size() - first);
    const auto given = positions.segment(first, count).array();
    const Eigen::Array<double, Eigen::Dynamic, 1, 0, kAtOnce> places =
        (given - wraps * given.floor()).max(0.0).min(1.0);
    Eigen::Array<int, Eigen::Dynamic, 1, 0, kAtOnce> edges = (places * cells).cast<int>();
    for (Index i = 0; i < count; ++i) {
      const int low = first_edges[edges[i]], high = first_edges[edges[i] + 1];
      // Most cells have few vertices, and counting those saves a branch that cannot be predicted.
      edges[i] = high - low > 2
                     ? int(std::upper_bound(starts + low + 1, starts + high + 1, places[i]) - starts) - 1
                     : std::min(low + (places[i] >= starts[low + 1]) +
                                    (places[i] >= starts[std::min(low + 2, high + 1)]),
                                high);
    }
    for (Index i = 0; i < count; ++i) {
      const int edge = edges[i];
      const Complex tangent =
          (vertices[edge + 1] - vertices[edge]) * (1 / (starts[edge + 1] - starts[edge] + 1e-100));
      visit(first + i, vertices[edge] + tangent * (places[i] - starts[edge]), tangent);
    }
  }
}

Complex Polyline::at(double position) const {
  Complex found;
  for_each_point(Vector::Map(&position, 1), [&](Index, Complex point, Complex) { found = point; });
  return found;
}

Points Polyline::at(VectorView positions) const {
  require(std::isfinite(positions.sum()), "positions on an outline must be finite");
  Points points(positions.size(), 2);
  for_each_point(positions,
                 [&](Index i, Complex point, Complex) { points.row(i) << point.real(), point.imag(); });
  return points;
}

void Polyline::sample(VectorView positions, VectorRef shape, VectorRef tangents) const {
  const Index n = positions.size();
  for_each_point(positions, [&](Index i, Complex point, Complex tangent) {
    shape[i] = point.real();
    shape[n + i] = point.imag();
    tangents[i] = tangent.real();
    tangents[n + i] = tangent.imag();
  });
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
  Index farthest = 0;
  double most = 0;
  for (Index i = 0; i < Index(vertices_.size()); ++i) {
    const double distance = squared(vertices_[i] - point);
    farthest = distance > most ? i : farthest;
    most = std::max(most, distance);
  }
  return farthest;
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
