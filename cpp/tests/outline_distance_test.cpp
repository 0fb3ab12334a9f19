#include "geometry/outline_distance.h"

#include "tests/check.h"

using namespace mdlshape;

namespace {

// Circles about the origin, of 720 vertices each.
struct Rings {
  Points points;
  Offsets offsets;

  explicit Rings(const Vector& radii)
      : points(720 * radii.size(), 2), offsets(Offsets::LinSpaced(radii.size() + 1, 0, points.rows())) {
    for (Index i = 0; i < points.rows(); ++i) {
      const Complex point = std::polar(radii[i / 720], kPi * double(i) / 360);
      points.row(i) << point.real(), point.imag();
    }
  }

  OutlineSet set() const { return OutlineSet(points, offsets, true); }
};

}  // namespace

TEST(four_marks_miss_a_circle_by_its_sagitta_in_either_direction) {
  const RowMatrix positions{{0.6, 0.85, 0.1, 0.35}, {0.25, 0, 0.75, 0.5}};
  const RowMatrix missed = missed_by_marks(Rings(Vector{{1, 50}}).set(), positions);
  for (Index i = 0; i < 2; ++i) {
    CHECK_NEAR(missed(i, 0), 2 * std::sqrt(2) / kPi - std::sqrt(0.5), 0.004);
    CHECK_NEAR(missed(i, 1), 1 - std::sqrt(0.5), 1e-4);
  }
  CHECK_REFUSED(missed_by_marks(Rings(Vector{{1}}).set(), positions));
}

TEST(the_distance_is_to_the_nearest_outline_or_to_the_paired_one) {
  const Rings shapes(Vector{{2.2, 1.1}}), outlines(Vector{{1, 2}});
  CHECK(distances_to_outlines(shapes.set(), outlines.set(), false).isApprox(Vector{{0.1, 0.1}}, 1e-3));
  CHECK(distances_to_outlines(shapes.set(), outlines.set(), true).isApprox(Vector{{1.2, 0.45}}, 1e-3));
}

TEST(only_the_marked_stretch_of_an_open_outline_counts) {
  const Points line{{0, 0}, {10, 0}};
  const Offsets offsets{{0, 2}};
  const Points stretch = marked_stretches(OutlineSet(line, offsets, false), RowMatrix{{0.8, 0.7, 0.2}}, 3);
  CHECK(stretch.isApprox(Points{{8, 0}, {5, 0}, {2, 0}}));
}
