#include <array>
#include <catch2/catch.hpp>
#include <random>

#include "photo/edges.h"
#include "photo/foreground.h"
#include "photo/pieces.h"
#include "photo/rulers.h"

using namespace mdlshape;
using namespace mdlshape::photo;

namespace {

Pixels grey(const Grid<std::uint8_t>& image) {
  return {image.data(), int(image.cols()), int(image.rows()), 1};
}

Ground level_ground(float level) {
  Ground ground{decltype(Ground::terms)::Zero(), Eigen::Matrix3f::Identity() / 15, 1};
  ground.terms.row(0).setConstant(level);
  return ground;
}

Points circle(Complex centre, double radius) {
  Points points(40, 2);
  for (Index i = 0; i < points.rows(); ++i) {
    const Complex point = centre + std::polar(radius, 2 * kPi * double(i) / 40);
    points.row(i) << point.real(), point.imag();
  }
  return points;
}

}  // namespace

TEST_CASE("A grey disc is told from its shadow, and its edge is found", "[photo]") {
  const Complex centre(60.3, 50.6);
  Grid<std::uint8_t> image(120, 140);
  for (int y = 0; y < image.rows(); ++y) {
    for (int x = 0; x < image.cols(); ++x) {
      const double cover = 1 / (1 + std::exp(2 * (std::abs(Complex(x, y) - centre) - 30)));
      const double shade = 1 / (1 + std::exp((std::abs(Complex(x - 8, y - 8) - centre) - 30) / 4));
      image(y, x) = std::uint8_t(80 * cover + (220 - 60 * shade) * (1 - cover) + 0.5);
    }
  }
  const Foreground found = find_foreground(grey(image), level_ground(220));
  CHECK(found.differs.cast<int>().sum() > 1.3 * kPi * 900);
  CHECK(found.objects.cast<int>().sum() == Approx(kPi * 900).epsilon(0.02));

  const Edge edge = snap_to_edge(grey(image), circle(centre, 28.5), 1, Colours::Constant(1, 3, 220), 1);
  const Eigen::ArrayXd radii =
      (edge.points.rowwise() - Eigen::RowVector2d(centre.real(), centre.imag())).rowwise().norm();
  CHECK((radii - 30).abs().maxCoeff() < 0.25);
}

TEST_CASE("Pieces hang together across corners only if asked to", "[photo]") {
  Mask mask(3, 4);
  mask << 1, 0, 0, 1, 0, 1, 0, 1, 0, 1, 1, 1;
  CHECK(Pieces(mask, true).areas == std::vector<Index>{7});
  CHECK(Pieces(mask, false).areas == std::vector<Index>{1, 6});
}

TEST_CASE("Noise of any size and kind is read within its bounds", "[photo]") {
  std::mt19937 random(0);
  for (int trial = 0; trial < 12; ++trial) {
    const int width = 3 + int(random() % 60), height = 3 + int(random() % 40),
              channels = std::array{1, 3, 4}[trial % 3];
    std::vector<std::uint8_t> values(width * height * channels);
    for (auto& value : values) value = random() % 3 ? 200 : std::uint8_t(random());
    const Pixels pixels{values.data(), width, height, channels};
    const Foreground found = find_foreground(pixels, level_ground(200));
    CHECK((found.objects <= found.differs).all());
    CHECK((with_gaps_closed(found.objects, 2) >= found.objects).all());
    const Edge edge =
        snap_to_edge(pixels, circle({5, 5}, 0.1 + trial * trial), 1 + trial, Colours::Zero(1, 3), 9);
    CHECK(edge.points.allFinite());
    const Mask busy = Mask::Ones(height, width);
    for (const double angle : straight_directions(pixels, busy, 2))
      for (const Marks& marks : marks_along(pixels, pixels, 1, busy, angle, trial % 2 == 0))
        CHECK(marks.divisions > 0);
  }
}
