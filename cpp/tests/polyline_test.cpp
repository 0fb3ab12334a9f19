#include "geometry/polyline.h"

#include "geometry/smooth_curve.h"
#include "tests/check.h"
#include "tests/outlines.h"

using namespace mdlshape;

namespace {

Points rectangle() { return (Points(5, 2) << 0, 0, 3, 0, 3, 0, 3, 1, 0, 1).finished(); }

}  // namespace

TEST(a_polyline_is_measured_by_arc_length) {
  const Polyline closed(rectangle(), true), open(rectangle(), false);
  CHECK_NEAR(closed.length(), 8, 0);
  CHECK_NEAR(closed.signed_area(), 3, 0);
  CHECK_NEAR(std::abs(closed.centroid() - Complex(1.5, 0.5)), 0, 1e-15);
  CHECK_NEAR(std::abs(closed.at(-1.0 / 16) - Complex(0, 0.5)), 0, 1e-15);
  CHECK_NEAR(std::abs(open.at(0.5) - Complex(3, 0.5)), 0, 1e-15);
  CHECK_NEAR(std::abs(open.at(2.0) - Complex(0, 1)), 0, 1e-15);
}

TEST(locating_a_point_undoes_sampling_it) {
  const test::Blobs blobs(1);
  const Polyline outline = blobs.set(true)[0];
  for (double position = 0.001; position < 1; position += 0.013)
    CHECK_NEAR(outline.locate(outline.at(position)), position, 1e-12);
}

TEST(a_polyline_needs_a_length) { CHECK_REFUSED(Polyline(Points::Ones(4, 2), true)); }

TEST(a_smooth_curve_does_not_depend_on_the_start_direction_or_pose) {
  const Points points = test::Blobs(1).points;
  Points moved(points.rows(), 2);
  moved << points.bottomRows(70), points.topRows(points.rows() - 70);
  moved = (moved.colwise().reverse() * Eigen::Matrix2d({{3, 4}, {-4, 3}})).eval();
  const Vector positions = Vector::LinSpaced(20, 0, 1);
  const SmoothCurve a(Polyline(points, true)), b(Polyline(moved, true));
  CHECK(a.at(positions) == b.at(positions));
  CHECK(a.backwards() != b.backwards());
}

TEST(a_smooth_curve_maps_to_its_outline_and_back) {
  for (bool closed : {true, false}) {
    const SmoothCurve curve = SmoothCurve(Polyline(rectangle(), closed)).turned(true, true);
    for (double position : {0.1, 0.375, 0.9})
      CHECK_NEAR(curve.to_outline(curve.from_outline(position)), position, 1e-12);
  }
}
