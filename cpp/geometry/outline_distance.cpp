#include "geometry/outline_distance.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "geometry/ends.h"

namespace mdlshape {
namespace {

constexpr int kProbesOnChord = 8;
constexpr int kProbesOnCurve = 89;

double fraction_part(double value) { return value - std::floor(value); }

double radius_of(const Points& points) {
  return std::sqrt((points.rowwise() - points.colwise().mean()).squaredNorm() / double(points.rows()));
}

void check_positions(const OutlineSet& outlines, const PositionsView& positions) {
  require(positions.rows() == outlines.size() && positions.cols() >= 2 && positions.allFinite(),
          "each outline needs the finite positions of at least two marks");
}

// The signed length of outline from each mark to the next.
Vector arcs_between(const Eigen::Ref<const Eigen::RowVectorXd>& positions, bool closed) {
  const Index marks = positions.size();
  Vector arcs(steps_between(marks, closed));
  for (Index k = 0; k < arcs.size(); ++k) arcs[k] = positions[(k + 1) % marks] - positions[k];
  if (!closed) return arcs;
  // The arcs go once round in the marks' own direction, and many times in the other.
  const Vector rising = arcs.unaryExpr(&fraction_part), falling = (-arcs).unaryExpr(&fraction_part);
  return rising.sum() <= falling.sum() ? rising : Vector(-falling);
}

// A curve laid out so that the distances from a point to all its edges vectorise.
struct ProbedCurve {
  Eigen::ArrayXf x, y, dx, dy, inverse_square;
  Points probes;  // however few are taken from the front, they are spread along the whole curve
  double radius;

  explicit ProbedCurve(const Polyline& curve) {
    const auto& vertices = curve.vertices();
    const Index edges = Index(vertices.size()) - 1;
    for (auto* column : {&x, &y, &dx, &dy}) column->resize(edges);
    for (Index e = 0; e < edges; ++e) {
      x[e] = float(vertices[e].real());
      y[e] = float(vertices[e].imag());
      dx[e] = float((vertices[e + 1] - vertices[e]).real());
      dy[e] = float((vertices[e + 1] - vertices[e]).imag());
    }
    inverse_square = (dx.square() + dy.square()).max(1e-30f).inverse();
    const double golden = (std::sqrt(5.0) - 1) / 2;
    probes = curve.at(Vector::LinSpaced(kProbesOnCurve, 0.5, 0.5 + golden * (kProbesOnCurve - 1))
                          .unaryExpr(&fraction_part));
    radius = radius_of(probes);
  }

  double distance_from(const ProbedCurve& other, int probe) const {
    const auto u = float(other.probes(probe, 0)) - x;
    const auto v = float(other.probes(probe, 1)) - y;
    const auto along = ((u * dx + v * dy) * inverse_square).max(0.0f).min(1.0f);
    return std::sqrt(((u - along * dx).square() + (v - along * dy).square()).minCoeff());
  }
};

// Adds the share of the distance that probes [begin, end) give, but stops once `sum` reaches `limit`.
double add_probes(const ProbedCurve& shape, const ProbedCurve& outline, int begin, int end, double sum,
                  double limit) {
  const double weight = 1 / (2 * kProbesOnCurve * outline.radius);
  for (int probe = begin; probe < end && sum < limit; ++probe) {
    sum += weight * (outline.distance_from(shape, probe) + shape.distance_from(outline, probe));
  }
  return sum;
}

double distance_to_nearest(const ProbedCurve& shape, const ProbedCurve* outlines, Index count) {
  // A glance at each outline puts the likely ones first, so that the rest can be given up early.
  constexpr int kGlance = 5;
  double nearest = std::numeric_limits<double>::infinity();
  std::vector<std::pair<double, Index>> glances;
  for (Index i = 0; i < count; ++i)
    glances.emplace_back(add_probes(shape, outlines[i], 0, kGlance, 0, nearest), i);
  std::sort(glances.begin(), glances.end());
  for (const auto& [sum, i] : glances) {
    nearest = std::min(nearest, add_probes(shape, outlines[i], kGlance, kProbesOnCurve, sum, nearest));
  }
  return nearest;
}

}  // namespace

RowMatrix missed_by_marks(const OutlineSet& outlines, const PositionsView& positions, const Work& work) {
  check_positions(outlines, positions);
  RowMatrix missed(outlines.size(), 2);
  work.for_blocks(outlines.size(), 64, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      const Polyline outline = outlines[i];
      const Vector arcs = arcs_between(positions.row(i), outlines.closed());
      const Matrix probes = Matrix::NullaryExpr(kProbesOnChord + 1, arcs.size(), [&](Index probe, Index k) {
        return positions(i, k) + arcs[k] * double(probe) / kProbesOnChord;
      });
      const Points points = outline.at(Vector::Map(probes.data(), probes.size()));
      double sum = 0, greatest = 0;
      for (Index k = 0; k < arcs.size(); ++k) {
        const auto at = [&, first = k * probes.rows()](Index probe) {
          return Complex(points(first + probe, 0), points(first + probe, 1));
        };
        const Complex from = at(0), chord = at(kProbesOnChord) - from;
        const Complex inverse = squared(chord) > 0 ? chord / squared(chord) : 0;
        for (int probe = 1; probe < kProbesOnChord; ++probe) {
          const Complex offset = at(probe) - from;
          const double along = offset.real() * inverse.real() + offset.imag() * inverse.imag();
          const double distance = std::sqrt(squared(offset - std::clamp(along, 0.0, 1.0) * chord));
          sum += distance * std::abs(arcs[k]) / kProbesOnChord;
          greatest = std::max(greatest, distance);
        }
      }
      missed.row(i) << sum / std::max(arcs.cwiseAbs().sum(), 1e-100), greatest;
      missed.row(i) /= radius_of(outline.resampled(kProbesOnCurve));
    }
  });
  return missed;
}

Points marked_stretches(const OutlineSet& outlines, const PositionsView& positions, Index count) {
  check_positions(outlines, positions);
  require(count >= 2, "an outline needs at least two points");
  Points points(outlines.size() * count, 2);
  for (Index i = 0; i < outlines.size(); ++i) {
    const double start = positions(i, 0), length = arcs_between(positions.row(i), outlines.closed()).sum();
    const double end = start + length * (outlines.closed() ? 1 - 1 / double(count) : 1);
    points.middleRows(i * count, count) = outlines[i].at(Vector::LinSpaced(count, start, end));
  }
  return points;
}

Vector distances_to_outlines(const OutlineSet& shapes, const OutlineSet& outlines, bool paired,
                             const Work& work) {
  require(outlines.size() > 0, "there are no outlines to measure against");
  std::vector<ProbedCurve> targets;
  for (Index i = 0; i < outlines.size(); ++i) targets.emplace_back(outlines[i]);
  Vector distances(shapes.size());
  work.for_blocks(shapes.size(), 32, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      const ProbedCurve* first = &targets[paired ? i % outlines.size() : 0];
      distances[i] = distance_to_nearest(ProbedCurve(shapes[i]), first, paired ? 1 : outlines.size());
    }
  });
  return distances;
}

}  // namespace mdlshape
