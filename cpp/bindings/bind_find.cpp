#include "bindings/images.h"
#include "find/cascade.h"
#include "find/mark_judge.h"
#include "find/refiner.h"
#include "find/rings.h"
#include "find/window.h"

namespace mdlshape::find {
namespace {

using Range = std::pair<double, double>;
using Corners = std::pair<Complex, Complex>;

Plane describe(const Window& window, const Pyramid& image, const Shape& centres, const Shape& steps,
               const Shape& shears) {
  require(steps.size() == centres.size() && shears.size() == centres.size(), "the poses differ in number");
  Plane features(centres.size(), window.size());
  for (Index i = 0; i < centres.size(); ++i)
    features.row(i) = window.describe(image, {centres[i], steps[i]}, shears[i]);
  return features;
}

auto scan(const Window& window, const Pyramid& image, const Eigen::VectorXf& weights, Range sizes,
          Range angles, Corners region, float floor, Index count, int threads) {
  const PoseRange range{sizes.first, sizes.second, angles.first, angles.second};
  const auto peaks = window.scan(image, weights, range, {region.first, region.second}, floor, count,
                                 python_work(threads, Py_None));
  Shape centres(peaks.size()), steps(peaks.size());
  Vector scores(peaks.size());
  for (Index i = 0; i < scores.size(); ++i)
    centres[i] = peaks[i].pose.centre, steps[i] = peaks[i].pose.step, scores[i] = peaks[i].score;
  return std::tuple(centres, steps, scores);
}

auto fit(const Cascade& cascade, const Pyramid& image, const Shape& start, std::optional<Corners> box,
         int skipped) {
  Candidate found =
      cascade.fit(image, start, box ? std::optional(Box{box->first, box->second}) : std::nullopt, skipped);
  return std::tuple(std::move(found.shape), found.support, std::move(found.readings));
}

auto judge(const MarkJudge& judge, const Shape& shape, const Eigen::Matrix2Xf& readings, bool boxed) {
  const MarkVerdict verdict = judge.judge(shape, readings, boxed);
  return py::make_tuple(verdict.expected.mean(), verdict.expected, verdict.bounds, verdict.missing,
                        verdict.missing.any());
}

Plane mixed(const py::array_t<std::uint8_t>& image, const Eigen::Vector3f& mix) {
  require(image.ndim() == 3 && image.shape(2) == 3 && image.strides(2) == 1 && image.strides(1) == 3,
          "a colour image must have its rows packed");
  Plane grey(image.shape(0), image.shape(1));
  for (Index row = 0; row < grey.rows(); ++row)
    mix_channels(image.data(row), grey.cols(), mix, &grey(row, 0));
  return grey;
}

void add_bindings(py::module_ module) {
  module.def("halve", [](const py::array& array) { return halve(as_image(array)); });
  module.def("mixed", mixed);
  module.def("extent_of", [](const Shape& shape) { return std::pair(shape.mean(), radius_of(shape)); });
  module.def("distance_outside", distance_outside);

  py::class_<Pyramid>(module, "Pyramid", py::module_local())
      .def(py::init([](const py::array& array) {
             const Image image = as_image(array);
             py::gil_scoped_release released;
             return Pyramid(image);
           }),
           py::keep_alive<1, 2>())
      .def_property_readonly("size",
                             [](const Pyramid& image) { return Complex(image.width(), image.height()); });

  py::class_<ShapePrior>(module, "ShapePrior", py::module_local())
      .def(py::init<Shape, const Matrix&, Vector>());
  py::class_<Patches>(module, "Patches", py::module_local())
      .def(py::init<double, Eigen::VectorXi, Eigen::MatrixXcf>());
  py::class_<Example>(module, "Example", py::module_local())
      .def(py::init<const Pyramid*, Shape, decltype(Example::observed), int>(), py::keep_alive<1, 2>());
  py::class_<Stage>(module, "Stage", py::module_local())
      .def(py::init<Patches, decltype(Stage::filters), Shape, Shape>());

  module.def(
      "sum_moments",
      [](const Patches& patches, const std::vector<Example>& examples, int folds, int copies, unsigned seed,
         int threads, py::handle progress) {
        return sum_moments(patches, examples, folds, copies, seed, python_work(threads, progress));
      },
      ReleaseGil());

  py::class_<Cascade>(module, "Cascade", py::module_local())
      .def(py::init<ShapePrior, std::vector<Stage>, double, double>())
      .def("fit", fit, ReleaseGil())
      .def("matches", &Cascade::matches, ReleaseGil());

  module.def("describe_marks", describe_marks, ReleaseGil());
  py::class_<Refiner>(module, "Refiner", py::module_local())
      .def(py::init<Shape, Vector, Plane, Eigen::MatrixXf, Eigen::Vector2d>())
      .def("refined", &Refiner::refined, ReleaseGil());

  py::class_<MarkReader>(module, "MarkReader", py::module_local())
      .def(py::init<Eigen::Matrix2Xf, Eigen::VectorXf, Eigen::MatrixXi, Eigen::MatrixXf>())
      .def("terms", &MarkReader::terms);
  py::class_<MarkJudge>(module, "MarkJudge", py::module_local())
      .def(py::init<MarkReader, MarkJudge::Weights, Eigen::ArrayXf>())
      .def("judge", judge);

  py::class_<Window>(module, "Window", py::module_local())
      .def(py::init<double, int, int, Complex>())
      .def("describe", describe, ReleaseGil())
      .def("scan", scan, ReleaseGil());

  using Rows = const Eigen::Ref<const Plane>&;
  py::class_<Network>(module, "Network", py::module_local())
      .def(py::init<std::vector<Layer>, int>())
      .def_property_readonly("layers", [](const Network& network) { return network.layers(); })
      .def("predict", &Network::predict, ReleaseGil())
      .def(
          "taught",
          [](const Network& network, Rows inputs, Rows targets, Rows weights, int steps, float first_rate,
             float last_rate, unsigned seed) {
            return network.taught({inputs, targets, weights}, {steps, first_rate, last_rate}, seed);
          },
          ReleaseGil());
  py::class_<RingPattern>(module, "RingPattern", py::module_local())
      .def(py::init<Eigen::VectorXi, Shape, int, int>());
  py::class_<Rings>(module, "Rings", py::module_local())
      .def(py::init<const RingPattern&, Rows, int>())
      .def("describe", &Rings::describe, ReleaseGil())
      .def(
          "map",
          [](const Rings& rings, const Network& network, int threads) {
            return rings.map(network, python_work(threads, Py_None));
          },
          ReleaseGil());
}

}  // namespace
}  // namespace mdlshape::find

void mdlshape::bind_find(py::module_ module) { find::add_bindings(module); }
