#include "geometry/smooth_curve.h"

#include <array>

#include "geometry/smoothing.h"

namespace mdlshape {
namespace {

// Standard deviations, in spans.
constexpr double kOutlineSmoothing = 0.512, kCurvatureSmoothing[kCurvatureScales] = {0.768, 2.816};

// At all but the two outer points, in units of a circle's of the same length.
Eigen::ArrayXd curvature_of(const Eigen::ArrayXd& x, const Eigen::ArrayXd& y) {
  const Index n = x.size() - 2;
  Eigen::ArrayXd dx = x.tail(n + 1) - x.head(n + 1), dy = y.tail(n + 1) - y.head(n + 1);
  const Eigen::ArrayXd inverse = (dx.square() + dy.square() + 1e-30).sqrt().inverse();
  dx *= inverse;
  dy *= inverse;
  const auto sine = dx.head(n) * dy.tail(n) - dy.head(n) * dx.tail(n);
  const auto cosine = dx.head(n) * dx.tail(n) + dy.head(n) * dy.tail(n);
  return sine / (0.5 + 0.5 * cosine).max(1e-3).sqrt() * (double(n - 1) / (2 * kPi));
}

}  // namespace

SmoothCurve::SmoothCurve(const Polyline& outline, Index spans) : closed_(outline.closed()) {
  const Complex centre = outline.centroid();
  if (closed_) {
    origin_ = outline.positions()[outline.farthest_from(centre)];
    backwards_ = outline.signed_area() < 0;
  } else {
    backwards_ = squared(outline.vertices().back() - centre) > squared(outline.vertices().front() - centre);
    origin_ = backwards_;
  }
  build(outline, spans);
}

SmoothCurve::SmoothCurve(const Polyline& outline, double origin, bool backwards, Index spans)
    : closed_(outline.closed()), backwards_(backwards), origin_(origin) {
  build(outline, spans);
}

void SmoothCurve::build(const Polyline& outline, Index spans) {
  const Index fine_steps = 2 * spans;
  const Complex centre = outline.centroid();
  const double turn = std::arg(outline.vertices()[outline.farthest_from(centre)] - centre);
  frame_ = {std::polar(outline.length(), turn), centre};
  const Complex into_frame = std::polar(1 / outline.length(), -turn);
  Eigen::ArrayXd x(fine_steps + 1), y(fine_steps + 1);
  for (Index i = 0; i <= fine_steps; ++i) {
    const Complex point = rounded(
        (outline.at(origin_ + double(backwards_ ? -i : i) / double(fine_steps)) - centre) * into_frame);
    x[i] = point.real();
    y[i] = point.imag();
  }
  const Beyond beyond = closed_ ? Beyond::kPeriodic : Beyond::kStraight;
  x = smoothed(x, 2 * kOutlineSmoothing, beyond);
  y = smoothed(y, 2 * kOutlineSmoothing, beyond);

  Eigen::ArrayXd arc(fine_steps + 1);
  arc << 0, ((x.tail(fine_steps) - x.head(fine_steps)).square() +
             (y.tail(fine_steps) - y.head(fine_steps)).square())
                    .sqrt() +
                1e-9;
  for (Index i = 1; i <= fine_steps; ++i) arc[i] += arc[i - 1];
  Eigen::ArrayXd even_x(spans + 1), even_y(spans + 1);
  travelled_.resize(spans + 1);
  for (Index k = 0, i = 0; k <= spans; ++k) {
    const double wanted = arc[fine_steps] * double(k) / double(spans);
    while (i < fine_steps - 1 && arc[i + 1] < wanted) ++i;
    const double fraction = (wanted - arc[i]) / (arc[i + 1] - arc[i]);
    even_x[k] = x[i] + fraction * (x[i + 1] - x[i]);
    even_y[k] = y[i] + fraction * (y[i + 1] - y[i]);
    travelled_[k] = (double(i) + fraction) / double(fine_steps);
  }
  x = extended(even_x, 1, beyond);
  y = extended(even_y, 1, beyond);
  controls_.setZero(4, spans + 3);
  controls_.row(0) = x;
  controls_.row(1) = y;
  const Eigen::ArrayXd curvature = curvature_of(x, y);
  for (Index scale = 0; scale < kCurvatureScales; ++scale) {
    const double sigma = kCurvatureSmoothing[scale];
    controls_.row(2 + scale) =
        extended(smoothed(curvature, sigma, closed_ ? beyond : Beyond::kMirrored), 1, beyond);
  }
}

SmoothCurve SmoothCurve::turned(bool reverse, bool mirror) const {
  SmoothCurve other = *this;
  if (reverse) {
    other.controls_ = controls_.rowwise().reverse();
    other.travelled_ = 1 - travelled_.reverse().array();
    other.backwards_ = !backwards_;
    if (!closed_) other.origin_ = 1 - origin_;
  }
  if (mirror) {
    other.controls_.row(1) *= -1;
    other.frame_ = frame_.mirrored();
    other.mirrored_ = !mirrored_;
  }
  if (reverse != mirror) other.controls_.bottomRows<kCurvatureScales>() *= -1;
  return other;
}

void SmoothCurve::sample(VectorView positions, CurveSample& out) const {
  // Four at a time, so that they can be stored as whole registers. The last four may overlap those before.
  const Index count = positions.size();
  require(count >= 4, "a smooth curve is sampled at four positions or more");
  const double* controls = controls_.data();
  const double span_count = double(travelled_.size() - 1);
  const std::array<double*, 4> value_rows{out.x.data(), out.y.data(), &out.curvature(0, 0),
                                          &out.curvature(0, 1)};
  const std::array<double*, 4> slope_rows{out.x_slope.data(), out.y_slope.data(), &out.curvature_slope(0, 0),
                                          &out.curvature_slope(0, 1)};
  for (Index next = 0; next < count; next += 4) {
    const Index first = std::min(next, count - 4);
    const Eigen::Array4d given = positions.segment<4>(first);
    const Eigen::Array4d places =
        span_count * (closed_ ? (given - given.floor()).eval() : given.max(0.0).min(1.0).eval());
    const Eigen::Array4d spans = places.floor().min(span_count - 1), within = places - spans;
    Eigen::Matrix4d values, slopes;
    for (int i = 0; i < 4; ++i) {
      const Eigen::Map<const Eigen::Array44d> nearby(controls + 4 * Index(spans[i]));
      const auto a = nearby.col(0), b = nearby.col(1), c = nearby.col(2), d = nearby.col(3);
      const Eigen::Array4d linear = 0.5 * (c - a), square = a + c - 2 * b, cubic = d - a + 3 * (b - c);
      const double t = within[i], half = 0.5 * t * t;
      slopes.col(i) = linear + t * square + half * cubic;
      values.col(i) = b + t * linear + (half + 1.0 / 6) * square + (half * t * (1.0 / 3)) * cubic;
    }
    values.transposeInPlace();
    slopes.transposeInPlace();
    for (int row = 0; row < 4; ++row) {
      Eigen::Vector4d::Map(value_rows[row] + first) = values.col(row);
      Eigen::Vector4d::Map(slope_rows[row] + first) = span_count * slopes.col(row);
    }
  }
}

Points SmoothCurve::at(VectorView positions) const {
  CurveSample values(positions.size());
  sample(positions, values);
  Points points(positions.size(), 2);
  points << values.x.matrix(), values.y.matrix();
  return points;
}

double SmoothCurve::to_outline(double position) const {
  const double travelled = closed_ ? cyclic_value_at(travelled_, position) : value_at(travelled_, position);
  const double result = origin_ + (backwards_ ? -travelled : travelled);
  return closed_ ? result - std::floor(result) : std::clamp(result, 0.0, 1.0);
}

double SmoothCurve::from_outline(double position) const {
  const double travelled = backwards_ ? origin_ - position : position - origin_;
  return place_of(travelled_, closed_ ? travelled - std::floor(travelled) : travelled);
}

}  // namespace mdlshape
