#include "geometry/profile.h"

#include <Eigen/LU>
#include <cstdint>

#include "geometry/ends.h"
#include "geometry/smoothing.h"

namespace mdlshape {
namespace {

constexpr Index kDepths = kProfileBands / 2;
// The bands' distances from the curve, over its root mean square radius. The nearest show where a feature
// meets the curve, and the farthest how the specimen lies.
constexpr double kBandEdges[kDepths + 1] = {0, 0.03, 0.1, 0.28, 0.8};
// Standard deviations, in steps.
constexpr double kNormalSmoothing = 3, kShadingSmoothing = 32;

// The mean of each channel over a parallelogram, from eight probes that share no row or column of it. Each is
// bilinear if the band is narrow, and else the nearest pixel, which is quicker.
template <class Value>
Eigen::Array3d mean_over(const ImageView<Value>& image, Complex centre, Complex along, Complex across,
                         bool narrow) {
  using Probes = Eigen::Array<double, 8, 1>;
  const Probes u = Probes(-3, 3, -7, -1, 5, -5, 1, 7) / 16, v = Probes(-7, -5, -3, -1, 1, 3, 5, 7) / 16;
  const Probes x =
      (centre.real() + u * along.real() + v * across.real()).max(0.0).min(double(image.width - 1));
  const Probes y =
      (centre.imag() + u * along.imag() + v * across.imag()).max(0.0).min(double(image.height - 1));
  Eigen::Array3d sums(0, 0, 0);
  const auto add = [&](const Probes& columns, const Probes& rows, const Probes& weights) {
    const Probes offsets = rows * double(image.row_stride) + columns * double(image.column_stride);
    for (int k = 0; k < 8; ++k) {
      const Value* pixel = image.data + Index(offsets[k]);
      sums[0] += weights[k] * pixel[0];
      if (image.channels == 1) continue;
      sums[1] += weights[k] * pixel[image.channel_stride];
      sums[2] += weights[k] * pixel[2 * image.channel_stride];
    }
  };
  if (narrow) {
    const Probes left = x.floor(), top = y.floor(), right = x - left, down = y - top;
    add(left, top, (1 - right) * (1 - down));
    add(x.ceil(), top, right * (1 - down));
    add(left, y.ceil(), (1 - right) * down);
    add(x.ceil(), y.ceil(), right * down);
  } else {
    add(x.rint(), y.rint(), Probes::Ones());
  }
  return sums / 8;
}

// Takes out each band's mean, any slope of the light, and slower changes along each band. A slope of the
// light adds to all bands alike, or in proportion to their brightness.
void remove_lighting(const Eigen::ArrayXcd& points, bool closed, Eigen::Ref<Eigen::ArrayXXd> bands) {
  const Index n = points.size() - closed;
  Eigen::Matrix<double, kProfileBands, 1> means;
  for (Index b = 0; b < kProfileBands; ++b) {
    auto band = bands.col(b);
    means[b] = band.head(n).isFinite().select(band.head(n), 0).sum() /
               std::max(double(band.head(n).isFinite().count()), 1.0);
    // What is left of an even band is rounding.
    band =
        (band.isFinite() && (band - means[b]).abs() > 1e-9 * std::abs(means[b])).select(band - means[b], 0);
  }
  Matrix plane(points.size(), 2), shares(kProfileBands, 2);
  plane << points.real(), points.imag();
  shares << Vector::Ones(kProfileBands).normalized(),
      (means.array() - means.mean()).matrix().stableNormalized();
  const Eigen::Matrix2d products =
      plane.topRows(n).transpose() * plane.topRows(n) + 1e-4 * double(n) * Eigen::Matrix2d::Identity();
  const Matrix slopes = products.inverse() * (plane.topRows(n).transpose() * bands.topRows(n).matrix());
  // A band tells of the light as far as it shows nothing else.
  const Eigen::ArrayXd rests = (bands.matrix() - plane * slopes).colwise().squaredNorm().transpose().array() +
                               1e-3 * bands.square().sum() + 1e-300;
  const Matrix weighted = (rests.minCoeff() / rests).matrix().asDiagonal() * shares;
  const Eigen::Matrix2d overlaps = shares.transpose() * weighted + 1e-9 * Eigen::Matrix2d::Identity();
  bands.matrix() -= plane * (slopes * weighted * overlaps.inverse() * shares.transpose());
  for (auto band : bands.colwise())
    band -= smoothed(band, kShadingSmoothing, closed ? Boundary::kPeriodic : Boundary::kMirrored);
}

// Brightness in every band, and then two differences of colour, each in pairs of bands. So a grey image gives
// the same in three channels as in one.
Eigen::ArrayXXd brightness_and_colour(const Eigen::ArrayXXd& bands) {
  const auto red = bands.leftCols(kProfileBands), green = bands.middleCols(kProfileBands, kProfileBands),
             blue = bands.rightCols(kProfileBands);
  Eigen::ArrayXXd result(bands.rows(), 2 * kProfileBands);
  result.leftCols(kProfileBands) = (red + green + blue) / std::sqrt(3);
  for (Index b = 0; b < kProfileBands; b += 2) {
    result.col(kProfileBands + b) = (red - green).middleCols(b, 2).rowwise().sum() / 2;
    result.col(kProfileBands + b + 1) =
        (red + green - 2 * blue).middleCols(b, 2).rowwise().sum() / std::sqrt(12);
  }
  return result;
}

}  // namespace

template <class Value>
OutlineProfile read_profile(const Polyline& outline, const ImageView<Value>& image, Eigen::Array2d scale,
                            Eigen::Array2d shift) {
  require(image.height > 1 && image.width > 1 && (image.channels == 1 || image.channels == 3) &&
              (scale.abs() * outline.length() < 1e12).all() && shift.allFinite(),
          "an image needs one or three channels, and a finite frame");
  const Boundary boundary = outline.closed() ? Boundary::kPeriodic : Boundary::kStraight;
  const Points even =
      outline.at(Vector::LinSpaced(kProfileSteps + 1, 0, 1).array() + outline.canonical_origin());
  const Eigen::ArrayXcd points =
      Eigen::ArrayXcd::Map(reinterpret_cast<const Complex*>(even.data()), even.rows());
  const auto steps_of = [&](const Eigen::ArrayXd& values) -> Eigen::ArrayXd {
    const Eigen::ArrayXd longer = extended(smoothed(values, kNormalSmoothing, boundary), 1, boundary);
    return (longer.tail(values.size()) - longer.head(values.size())) / 2;
  };
  const Eigen::ArrayXcd steps = steps_of(points.real()) + Complex(0, 1) * steps_of(points.imag());
  const Eigen::ArrayXcd normals = Complex(0, 1) * steps / (steps.abs2().sqrt() + 1e-9 * outline.length());
  const Eigen::ArrayXcd centred = points - outline.centroid();
  const double radius = std::sqrt(centred.head(points_along(kProfileSteps, outline.closed())).abs2().mean());

  const auto in_pixels = [&](Complex z) { return Complex(z.real() * scale[0], z.imag() * scale[1]); };
  Eigen::ArrayXXd bands(points.size(), kProfileBands * image.channels);
  for (Index k = 0; k < points.size(); ++k) {
    const Complex point = in_pixels(points[k]) + Complex(shift[0], shift[1]), step = in_pixels(steps[k]);
    for (Index band = 0; band < kProfileBands; ++band) {
      const double side = band < kDepths ? 1 : -1;
      const Complex out = in_pixels(normals[k]) * (side * radius);
      const double from = kBandEdges[band % kDepths], to = kBandEdges[band % kDepths + 1];
      const Eigen::Array3d mean = mean_over(image, point + out * ((from + to) / 2), side * step,
                                            out * (to - from), band % kDepths < 2);
      for (Index c = 0; c < image.channels; ++c) bands(k, c * kProfileBands + band) = mean[c];
    }
  }
  for (Index c = 0; c < image.channels; ++c)
    remove_lighting(centred / radius, outline.closed(), bands.middleCols(c * kProfileBands, kProfileBands));
  if (image.channels == 3) bands = brightness_and_colour(bands);
  bands /= bands.abs().maxCoeff() + 1e-300;
  // The contrast is that of the two nearest bands, since the others may meet a label or the edge of a scan.
  double contrast = 1e-4;
  for (Index b = 0; b < bands.cols(); b += kDepths) contrast += bands.middleCols(b, 2).square().mean() / 2;
  return (bands / std::sqrt(contrast)).cast<float>();
}

template OutlineProfile read_profile(const Polyline&, const ImageView<std::uint8_t>&, Eigen::Array2d,
                                     Eigen::Array2d);
template OutlineProfile read_profile(const Polyline&, const ImageView<std::uint16_t>&, Eigen::Array2d,
                                     Eigen::Array2d);
template OutlineProfile read_profile(const Polyline&, const ImageView<float>&, Eigen::Array2d,
                                     Eigen::Array2d);
template OutlineProfile read_profile(const Polyline&, const ImageView<double>&, Eigen::Array2d,
                                     Eigen::Array2d);

Profile::Profile(const OutlineProfile& given, double origin, const SmoothCurve& curve, Index spans)
    : closed_(curve.closed()), controls_(given.cols(), spans + 3) {
  const Boundary boundary = closed_ ? Boundary::kPeriodic : Boundary::kMirrored;
  Eigen::ArrayXd places(spans + 1);
  for (Index k = 0; k <= spans; ++k) places[k] = curve.to_outline(double(k) / double(spans)) - origin;
  if (closed_) places -= places.floor();
  const Index swap = curve.backwards() != curve.mirrored() ? kDepths : 0;
  for (Index column = 0; column < given.cols(); ++column) {
    const Vector smooth = smoothed(given.col(column ^ swap).cast<double>(),
                                   std::max(0.8 * kProfileSteps / double(spans), 1.0), boundary);
    controls_.row(column) =
        extended(places.unaryExpr([&](double t) { return value_at(smooth, t); }), 1, boundary).cast<float>();
  }
}

void Profile::sample(VectorView positions, Eigen::ArrayXXf& values, Eigen::ArrayXXf& slopes) const {
  static_assert(kProfileBands == kPacket);
  values.resize(positions.size(), controls_.rows());
  slopes.resizeLike(values);
  for_each_basis(positions, controls_.cols() - 3, closed_, [&](Index first, const SplineBasis& basis) {
    for (Index column = 0; column < controls_.rows(); column += kPacket) {
      const auto control = [&](Index k) {
        return gathered([&](Index i) { return &controls_(column, basis.spans[i] + k); });
      };
      const PacketSquare a = control(0), b = control(1), c = control(2), d = control(3);
      for (Index i = 0; i < kPacket; ++i) {
        Packet::Map(&values(first, column + i)) = basis.value(a.col(i), b.col(i), c.col(i), d.col(i));
        Packet::Map(&slopes(first, column + i)) = basis.slope(a.col(i), b.col(i), c.col(i), d.col(i));
      }
    }
  });
}

}  // namespace mdlshape
