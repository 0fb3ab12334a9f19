#include "find/refiner.h"

namespace mdlshape::find {

Plane describe_marks(const Pyramid& image, const Shape& shape, Complex step, const Vector& cells) {
  constexpr int kHistograms = kFeatures - 1;
  const float contrast = contrast_around(image, {shape.mean(), radius_of(shape)});
  Plane features(shape.size(), cells.size() * kHistograms);
  for (Index mark = 0; mark < shape.size(); ++mark) {
    for (Index k = 0; k < cells.size(); ++k)
      features.row(mark).segment<kHistograms>(k * kHistograms) =
          describe_patch(image, Frame::similarity(shape[mark], cells[k] * step), contrast)
              .head<kHistograms>();
  }
  return features;
}

Refiner::Refiner(Shape mean, Vector cells, Plane filters, Eigen::MatrixXf of_shape, Eigen::Vector2d angles)
    : mean_(std::move(mean)),
      cells_(std::move(cells)),
      filters_(std::move(filters)),
      of_shape_(std::move(of_shape)),
      usual_angle_(angles[0]),
      widest_angle_(angles[1]) {
  const Index numbers = 2 * mean_.size();
  require(filters_.rows() == numbers && filters_.cols() == cells_.size() * (kFeatures - 1) &&
              of_shape_.rows() == numbers && of_shape_.cols() == numbers + 2 && angles.allFinite() &&
              widest_angle_ >= 0 && cells_.allFinite() && (filters_.abs() < 1e3f).all() &&
              (of_shape_.array().abs() < 1e3f).all(),
          "the refiner is damaged");
}

Shape Refiner::refined(const Pyramid& image, const Shape& shape) const {
  const Index marks = mean_.size();
  require(shape.size() == marks, "a shape does not suit the model");
  const Complex step = mean_.dot(shape) / double(marks);
  if (!(squared(step) > 0)) return shape;
  Eigen::VectorXf departure = Eigen::VectorXf::Ones(2 * marks + 2);
  const double angle = std::arg(step * std::polar(1.0, -usual_angle_));
  departure[2 * marks] = float(std::clamp(angle, -widest_angle_, widest_angle_));
  const Shape own = (shape.array() - shape.mean()) * (1.0 / step) - mean_.array();
  for (Index i = 0; i < marks; ++i) departure.segment<2>(2 * i) << float(own[i].real()), float(own[i].imag());
  const Plane features = describe_marks(image, shape, step, cells_);
  const Eigen::VectorXf shared = of_shape_ * departure;
  Shape moved = shape;
  for (Index i = 0; i < marks; ++i) {
    const auto correction = [&](Index row) {
      return shared[row] + (filters_.row(row) * features.row(i)).sum();
    };
    moved[i] += step * Complex(correction(2 * i), correction(2 * i + 1));
  }
  return moved;
}

}  // namespace mdlshape::find
