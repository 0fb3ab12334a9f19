#include <algorithm>
#include <vector>

#include "find/finder.h"
#include "tests/check.h"

using namespace mdlshape;
using namespace mdlshape::find;

namespace {

constexpr int kSide = 96, kMarks = 16;

Image view(const Plane& plane) { return {plane.data(), int(plane.cols()), int(plane.rows())}; }

double egg_radius(double angle) { return 1 + 0.25 * std::cos(2 * angle) + 0.15 * std::sin(3 * angle); }

Shape egg(const Pose& pose) {
  Shape shape(kMarks);
  for (int i = 0; i < kMarks; ++i) {
    const double angle = 2 * kPi * i / kMarks;
    shape[i] = pose.centre + pose.step * std::polar(egg_radius(angle), angle);
  }
  return shape;
}

Plane picture_of_egg(const Pose& pose) {
  return Plane::NullaryExpr(kSide, kSide, [&](Index y, Index x) {
    const Complex z = (Complex(double(x), double(y)) - pose.centre) / pose.step;
    return float(std::tanh(std::abs(pose.step) * (egg_radius(std::arg(z)) - std::abs(z))));
  });
}

ShapePrior rigid_egg() {
  Shape mean = egg({0, 1});
  mean.array() -= mean.mean();
  return {mean.normalized() * std::sqrt(kMarks), Matrix(2 * kMarks, 0), Vector::Zero(1), true};
}

double furthest(const Shape& a, const Shape& b) { return (a - b).cwiseAbs().maxCoeff(); }

}  // namespace

TEST(find_every_octave_of_a_ramp_is_the_same_ramp) {
  const Plane ramp = Plane::NullaryExpr(201, 256, [](Index y, Index x) { return float(x + 3 * y); });
  const Pyramid pyramid(view(ramp));
  for (double step : {0.5, 1.0, 2.0, 4.5, 9.0}) {
    const Frame frame = Frame::similarity({120.3, 99.6}, std::polar(step, 0.7));
    float cells[16];
    pyramid.sample(frame, 4, cells);
    const Complex corner = frame.to_image({1.5, -1.5});
    CHECK_NEAR(cells[3], corner.real() + 3 * corner.imag(), 1e-2);
  }
}

TEST(find_sampling_stays_within_the_image_whatever_the_frame) {
  const Plane flat = Plane::Constant(2, 5, 7);
  for (double far : {-1e30, 1e9, double(INFINITY), double(NAN)}) {
    float cells[16];
    Pyramid(view(flat)).sample(Frame::similarity({far, -far}, far), 4, cells);
    CHECK(std::count(cells, cells + 16, 7.f) == 16);
  }
}

TEST(find_box_means_are_the_means_of_their_boxes) {
  BoxMeans means(kPatch);
  means.grid().setRandom();
  means.update();
  const Eigen::Map<const Plane> cells(means.cells(), kPatch, kPatch);
  const int four_by_four = 2 * kPatch * kPatch;
  const Haar feature{four_by_four + 12 * kPatch + 12, 2 * kPatch + 1};
  CHECK(is_within_window(feature, kPatch));
  CHECK_NEAR(feature(means.window(7, 5)), cells.block(17, 19, 4, 4).mean() - cells.block(7, 8, 1, 2).mean(),
             1e-4);
}

TEST(find_a_model_tree_learns_a_kink_and_prunes_noise) {
  Random random(1, 0);
  Examples signal;
  for (int f = 0; f < 32; ++f) signal.features.push_back({f + 1, 0});
  signal.values = Plane::NullaryExpr(4000, 32, [&] { return float(random.uniform(1)); });
  Examples noise = signal;
  for (int i = 0; i < 4000; ++i) {
    signal.offsets.emplace_back(3 * std::abs(signal.values(i, 4)), random.normal(1));
    noise.offsets.emplace_back(random.normal_point(1));
    signal.folds.push_back(i % 4);
  }
  noise.folds = signal.folds;
  CHECK(grow_tree(noise, 0, random).leaves.size() < 40);

  float window[33] = {};
  window[5] = -0.6f;
  Windows windows;
  windows.fill(window);
  Votes votes;
  grow_tree(signal, 0, random).predict(windows, votes);
  CHECK_NEAR(votes.x[0], 1.8, 0.15);
  CHECK(votes.x_precision[0] > 5 * votes.y_precision[0]);
}

TEST(find_stiff_springs_pull_a_shape_to_their_pose) {
  const ShapePrior prior = rigid_egg();
  const Pose pose{{40, 50}, {0, 20}};
  const Shape goal = prior.placed({{43, 48}, {3, 22}});
  Shape shape = prior.placed(pose);
  std::vector<Spring> springs;
  for (int mark = 0; mark < kMarks; mark += 3) {
    const Complex along = std::polar(1.0, double(mark));
    springs.push_back({mark, along, {1e6, 1e6}, 1e6 * (goal[mark] - shape[mark]) / (pose.step * along)});
  }
  prior.relax(shape, pose, pose, springs, 0);
  CHECK(furthest(shape, goal) < 0.01);
}

TEST(find_a_trained_finder_scans_for_and_fits_an_unseen_pose) {
  const std::vector<Pose> poses{{{45, 50}, {20, 2}}, {{52, 44}, {17, -5}}, {{48, 47}, {22, 0}}};
  std::vector<Plane> planes;
  TrainingSet set;
  for (const Pose& pose : poses) {
    set.images.emplace_back(view(planes.emplace_back(picture_of_egg(pose))));
    set.shapes.push_back(egg(pose));
  }
  Finder finder(rigid_egg(), {0.13, 0.06});
  finder.train(set, {2, 150, 0}, Work(2));

  const Pose unseen{{38, 57}, {-9, 16}};
  const Plane plane = picture_of_egg(unseen);
  const Pyramid image(view(plane));
  std::vector<Shape> starts;
  for (const Pose& pose : finder.detector().scan(image, {14, 26, -kPi, kPi, {}, 0}, 8)) {
    starts.push_back(finder.prior().placed(pose));
  }
  CHECK(furthest(finder.fit(image, starts).shape, egg(unseen)) < 0.7);
  CHECK_REFUSED(finder.fit(image, {Shape::Zero(3)}));
  CHECK_REFUSED(finder.restore({ModelTree{}}, {}));
}
