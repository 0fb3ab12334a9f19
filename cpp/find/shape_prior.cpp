#include "find/shape_prior.h"

#include <Eigen/LU>
#include <algorithm>

#include "find/normal_equations.h"

namespace mdlshape::find {
namespace {

// How each of the first terms moves a mark along an axis.
auto along(const Eigen::MatrixXf& basis, Index mark, Complex axis, Index terms) {
  return float(axis.real()) * basis.col(2 * mark).head(terms) +
         float(axis.imag()) * basis.col(2 * mark + 1).head(terms);
}

// The shift and the turn that take one pose to another.
Eigen::Vector4f pose_terms(const Pose& to, const Pose& from) {
  const Complex shift = (to.centre - from.centre) / from.step, turn = to.step / from.step - 1.0;
  return Eigen::Vector4d(shift.real(), shift.imag(), turn.real(), turn.imag()).cast<float>();
}

// Four measurements have these misfits and this covariance, and noise of one of several deviations besides.
// Returns the misfits over their whole covariance, averaged over the deviations by their evidence.
Eigen::Vector4f weighted_misfits(const Eigen::Vector4f& misfits, const Eigen::Matrix4f& covariance,
                                 std::initializer_list<float> deviations) {
  Eigen::Vector4d sum = Eigen::Vector4d::Zero();
  double total = 0;
  for (float deviation : deviations) {
    const Eigen::Matrix4d whole =
        (covariance + deviation * deviation * Eigen::Matrix4f::Identity()).cast<double>();
    const Eigen::Vector4d weighted = whole.inverse() * misfits.cast<double>();
    const double evidence =
        std::exp(-weighted.dot(misfits.cast<double>()) / 2) / std::sqrt(whole.determinant());
    sum += evidence * weighted, total += evidence;
  }
  return (sum / (total + 1e-300)).cast<float>();
}

}  // namespace

ShapePrior::ShapePrior(Shape mean, const Matrix& modes, Vector leftover)
    : mean_(std::move(mean)), leftover_(std::move(leftover)) {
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

ShapePrior::HintTerms ShapePrior::hint_terms(const Shape& shape, const Pose& pose,
                                             const ExpectedPose& expected, Index terms) const {
  const Complex to_model = 1.0 / pose.step;
  HintTerms hints{Eigen::MatrixXf::Identity(terms, 4) * kPoseDeviation, pose_terms(expected.pose, pose)};
  for (int side = 0; side < 4 && expected.box; ++side) {
    const Complex outwards = std::array<Complex, 4>{{{-1, 0}, {0, -1}, {1, 0}, {0, 1}}}[side];
    const Complex axis = outwards * to_model * std::sqrt(squared(pose.step));
    Index mark;
    (outwards.real() * shape.real() + outwards.imag() * shape.imag()).maxCoeff(&mark);
    const Complex corner = ((side < 2 ? expected.box->low : expected.box->high) - pose.centre) * to_model;
    hints.effects.col(side) = along(basis_, mark, axis, terms);
    hints.wanted[side] = float(((corner - mean_[mark]) * conj(axis)).real());
  }
  return hints;
}

double ShapePrior::relax(Shape& shape, const Pose& pose, const ExpectedPose& expected,
                         const std::vector<Spring>& springs, int modes) const {
  modes = std::min(modes, mode_count());
  const Index terms = kPoseTerms + modes, size = padded(terms), count = Index(springs.size());
  const double leftover = leftover_[modes];
  const Complex to_model = 1.0 / pose.step;

  // A spring is two measurements, one along each axis. The leftover variance adds to theirs. Their values go
  // in the row below the terms, where the normal equations keep their right-hand side.
  Eigen::MatrixXf design = Eigen::MatrixXf::Zero(size + kLanes, 2 * count);
  Eigen::VectorXf give(2 * count);
  for (Index s = 0; s < count; ++s) {
    const Spring& spring = springs[s];
    const Complex at =
        ((shape[spring.mark] - pose.centre) * to_model - mean_[spring.mark]) * conj(spring.along);
    const auto measure = [&](Index column, Complex axis, double position, double stiffness, double pull) {
      const double root = std::sqrt(stiffness / (1 + stiffness * leftover));
      design.col(column).head(terms) = along(basis_, spring.mark, root * axis, terms);
      design(size, column) = float(root * (position + pull / stiffness));
      give[column] = float(root * leftover);
    };
    measure(2 * s, spring.along, at.real(), spring.stiffness.real(), spring.pull.real());
    measure(2 * s + 1, spring.along * Complex(0, 1), at.imag(), spring.stiffness.imag(), spring.pull.imag());
  }
  Eigen::MatrixXf normal = Eigen::MatrixXf::Identity(size + kLanes, size);
  for (Index first = 0; first < size; first += kLanes) add_products(design, 2 * count, 1, first, normal);
  const float hold = float(squared(kPoseDeviation / expected.deviation));
  normal.diagonal().head<kPoseTerms>().array() += hold - 1;
  normal.row(size).head<kPoseTerms>() += hold / kPoseDeviation * pose_terms(expected.pose, pose);
  // The usual angle holds as a Student's t with 4 degrees of freedom does.
  const double off_angle = std::arg(std::polar(1.0, expected.angle) * to_model);
  const double angle_hold = 5 * kPoseDeviation / (4 * squared(expected.angle_deviation) + squared(off_angle));
  normal(3, 3) += float(angle_hold * kPoseDeviation), normal(size, 3) += float(angle_hold * off_angle);
  const HintTerms hints = hint_terms(shape, pose, expected, terms);
  normal.block(size + 1, 0, 4, terms) = hints.effects.transpose();
  factorise(normal, size);

  Eigen::VectorXf weights = normal.row(size);
  const auto whitened = normal.middleRows<4>(size + 1);
  const Eigen::Matrix<float, 2, 4> shared =
      hints.effects.topRows<2>() * float(expected.offset / kPoseDeviation);
  Eigen::Matrix4f covariance = whitened.lazyProduct(whitened.transpose()) + shared.transpose() * shared;
  covariance.diagonal().array() += expected.box ? float(leftover) : 0;
  const Eigen::Vector4f misfits = hints.wanted - whitened.lazyProduct(weights);
  // The deviations run in threes from a tight box, or a careful start, to a loose one.
  const Eigen::Vector4f pulls =
      expected.box ? weighted_misfits(misfits, covariance, {0.003f, 0.01f, 0.03f, 0.09f, 0.25f})
                   : weighted_misfits(misfits, covariance, {0.04f, 0.1f, 0.25f});
  weights += whitened.transpose().lazyProduct(pulls);
  const Eigen::Vector2f offset = float(expected.offset) * shared * pulls;
  normal.topRows(size).transpose().triangularView<Eigen::Upper>().solveInPlace(weights);
  if (!weights.allFinite()) return 0;

  const Eigen::VectorXf moved = basis_.topRows(terms).transpose() * weights.head(terms);
  const Eigen::VectorXf rest =
      give.cwiseProduct(design.row(size).transpose() - design.topRows(size).transpose() * weights);
  for (Index i = 0; i < shape.size(); ++i)
    shape[i] = mean_[i] + Complex(moved[2 * i] + offset[0], moved[2 * i + 1] + offset[1]);
  for (Index s = 0; s < count; ++s)
    shape[springs[s].mark] += springs[s].along * Complex(rest[2 * s], rest[2 * s + 1]);
  shape = (pose.step * shape).array() + pose.centre;
  return weights.segment(kPoseTerms, modes).squaredNorm() / 2;
}

}  // namespace mdlshape::find
