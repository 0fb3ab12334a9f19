#include "find/shape_prior.h"

#include <Eigen/Cholesky>
#include <algorithm>

namespace mdlshape::find {

ShapePrior::ShapePrior(Shape mean, const Matrix& modes, Vector leftover, bool closed)
    : mean_(std::move(mean)), leftover_(std::move(leftover)), closed_(closed) {
  const Index marks = mean_.size();
  require(marks >= 3 && modes.rows() == 2 * marks && leftover_.size() == modes.cols() + 1,
          "the sizes of the shape model do not agree");
  require(std::abs(mean_.squaredNorm() / double(marks) - 1) < 1e-3, "the mean shape is not of unit size");
  require(modes.allFinite() && leftover_.allFinite() && leftover_.minCoeff() >= 0, "the modes are damaged");
  basis_.resize(kPoseTerms + modes.cols(), 2 * marks);
  for (Index i = 0; i < marks; ++i) {
    const float x = float(mean_[i].real()), y = float(mean_[i].imag());
    basis_.block<kPoseTerms, 2>(0, 2 * i) << 1, 0, 0, 1, x, y, -y, x;
  }
  basis_.topRows(kPoseTerms) *= kPoseDeviation;
  basis_.bottomRows(modes.cols()) = modes.transpose().cast<float>();
}

Shape ShapePrior::mode(int index) const {
  Shape mode(mean_.size());
  const auto row = basis_.row(kPoseTerms + index);
  for (Index i = 0; i < mode.size(); ++i) mode[i] = {row[2 * i], row[2 * i + 1]};
  return mode;
}

Pose ShapePrior::pose_of(const Shape& shape) const {
  return {shape.mean(), mean_.dot(shape) / double(mean_.size())};
}

double ShapePrior::relax(Shape& shape, const Pose& pose, const Pose& expected,
                         const std::vector<Spring>& springs, int modes) const {
  modes = std::min(modes, mode_count());
  const Index terms = kPoseTerms + modes, count = Index(springs.size());
  const double leftover = leftover_[modes];
  const Complex to_model = 1.0 / pose.step;

  // A spring is two measurements, one along each axis. The leftover variance adds to theirs.
  Eigen::MatrixXf design(terms, 2 * count);
  Eigen::VectorXf measured(2 * count), give(2 * count);
  for (Index s = 0; s < count; ++s) {
    const Spring& spring = springs[s];
    const Complex at =
        ((shape[spring.mark] - pose.centre) * to_model - mean_[spring.mark]) * conj(spring.along);
    const auto measure = [&](Index row, Complex axis, double position, double stiffness, double pull) {
      const double root = std::sqrt(stiffness / (1 + stiffness * leftover));
      design.col(row) = float(root * axis.real()) * basis_.col(2 * spring.mark).head(terms) +
                        float(root * axis.imag()) * basis_.col(2 * spring.mark + 1).head(terms);
      measured[row] = float(root * (position + pull / stiffness));
      give[row] = float(root * leftover);
    };
    measure(2 * s, spring.along, at.real(), spring.stiffness.real(), spring.pull.real());
    measure(2 * s + 1, spring.along * Complex(0, 1), at.imag(), spring.stiffness.imag(), spring.pull.imag());
  }
  Eigen::MatrixXf normal = Eigen::MatrixXf::Identity(terms, terms);
  normal.selfadjointView<Eigen::Lower>().rankUpdate(design);
  const Eigen::LLT<Eigen::Ref<Eigen::MatrixXf>> factors(normal);
  const std::complex<float> shift((expected.centre - pose.centre) * to_model),
      turn(expected.step * to_model - 1.0);
  Eigen::VectorXf right = design * measured;
  right.head<kPoseTerms>() +=
      Eigen::Vector4f(shift.real(), shift.imag(), turn.real(), turn.imag()) / kPoseDeviation;
  const Eigen::VectorXf weights = factors.solve(right);
  if (factors.info() != Eigen::Success || !weights.allFinite()) return 0;

  const Eigen::VectorXf moved = basis_.topRows(terms).transpose() * weights;
  const Eigen::VectorXf rest = give.cwiseProduct(measured - design.transpose() * weights);
  for (Index i = 0; i < shape.size(); ++i) shape[i] = mean_[i] + Complex(moved[2 * i], moved[2 * i + 1]);
  for (Index s = 0; s < count; ++s)
    shape[springs[s].mark] += springs[s].along * Complex(rest[2 * s], rest[2 * s + 1]);
  shape = (pose.step * shape).array() + pose.centre;
  return weights.tail(modes).squaredNorm() / 2;
}

}  // namespace mdlshape::find
