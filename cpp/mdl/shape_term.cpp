#include "mdl/shape_term.h"

#include <algorithm>

#include "geometry/procrustes.h"

namespace mdlshape {
namespace {

constexpr Index kPoseRows = 4;  // two shifts, a turn and a scaling
// A specimen that has a mode to itself has no stiffness along it, and would take an endless step.
constexpr double kLeastStiffness = 0.05;
// The search for the mean stops at a step this short, and is then some fifty times nearer than that.
constexpr double kMeanStep = 1e-7;

// Writes the smaller of the two Gram matrices, which have the same eigenvalues, and solves it.
double solve_gram(const Matrix& deviations, double cut, Spectrum& spectrum, const Work& work) {
  const Index count = deviations.cols(), size = std::min(count, deviations.rows());
  if (spectrum.size() != size) spectrum = Spectrum(size);
  const double scale = 1 / (double(count) * cut);
  if (count == size) {
    spectrum.input().noalias() = scale * deviations.transpose() * deviations;
  } else {
    const Index block = std::max(kCurvesPerBlock, count / 8);
    std::vector<Matrix> sums((count + block - 1) / block, Matrix::Zero(size, size));
    work.for_blocks(count, block, [&](Index begin, Index end) {
      sums[begin / block].selfadjointView<Eigen::Lower>().rankUpdate(
          deviations.middleCols(begin, end - begin), scale);
    });
    for (size_t i = 1; i < sums.size(); ++i) sums[0] += sums[i];
    spectrum.input() = sums[0].selfadjointView<Eigen::Lower>();
  }
  return spectrum.solve();
}

// Two shifts, a turn and a scaling of the mean, as orthonormal rows that are also orthogonal to the modes.
Matrix pose_directions(const Vector& mean, const Matrix& modes) {
  const Index marks = mean.size() / 2;
  Matrix rows = Matrix::Zero(kPoseRows, mean.size());
  rows.row(0).head(marks).setConstant(1 / std::sqrt(marks));
  rows.row(1).tail(marks).setConstant(1 / std::sqrt(marks));
  rows.row(2) << -mean.tail(marks).transpose(), mean.head(marks).transpose();
  rows.row(3) = mean - modes.transpose() * (modes * mean);
  return rows;
}

}  // namespace

double ShapeTerm::fit(MarkSamples& samples, Spectrum& spectrum, const Work& work) {
  const Matrix& shapes = samples.shapes;
  count = double(shapes.cols());
  const double eigenvalue = find_mean(shapes, mean, kMeanStep);
  Matrix& deviations = samples.deviations;
  fit_to_mean(shapes, mean, deviations);
  centre = deviations.rowwise().mean();
  deviations.colwise() -= centre;
  const double length = solve_gram(deviations, cut, spectrum, work);

  // Either the modes or the scores come from the spectrum, and the others follow from them.
  Matrix modes = spectrum.vectors(), scores;
  const bool of_scores = spectrum.size() == shapes.cols();
  const Eigen::ArrayXd shares = (1 - spectrum.values().array().inverse()).max(0.0).sqrt();
  if (of_scores) {
    const Eigen::ArrayXd norms = (spectrum.values().array() * count * cut).sqrt();
    scores = modes.array().colwise() * (norms * shares);
    modes = modes * deviations.transpose();
    modes.array().colwise() *= Eigen::ArrayXd(norms.inverse());
  }
  low_rank.setZero(whole_packets(modes.rows() + kPoseRows), shapes.rows());
  low_rank.bottomRows(kPoseRows) = pose_directions(mean, modes).cast<float>();
  modes.array().colwise() *= shares;
  low_rank.middleRows(low_rank.rows() - kPoseRows - modes.rows(), modes.rows()) = modes.cast<float>();

  samples.whitened = deviations;
  work.for_blocks(shapes.cols(), 2 * kCurvesPerBlock, [&](Index begin, Index end) {
    auto whitened = samples.whitened.middleCols(begin, end - begin);
    const Matrix own = of_scores ? Matrix(scores.middleCols(begin, end - begin)) : Matrix(modes * whitened);
    whitened.noalias() -= modes.transpose() * own;
  });
  Vector by_mean = Vector::Zero(shapes.rows());
  for (Index i = 0; i < shapes.cols(); ++i)
    add_multiple(by_mean, inner(shapes.col(i), samples.whitened.col(i)), shapes.col(i));
  mean_gradient = gradient_through_mean(shapes, mean, eigenvalue, by_mean * (2 / cut));
  return length;
}

void ShapeTerm::compare(MarkSamples& samples, Eigen::MatrixXf& scratch) const {
  samples.deviations = -centre;
  add_multiple(samples.deviations.col(0), inner(samples.shapes.col(0), mean), samples.shapes.col(0));
  scratch.resize(std::max(low_rank.rows(), low_rank.cols()), 2);
  auto own = scratch.col(0).head(low_rank.cols()), scores = scratch.col(1).head(low_rank.rows());
  own = samples.deviations.col(0).cast<float>();
  scores.noalias() = low_rank * own;
  scores.tail(kPoseRows).setZero();
  own.noalias() -= low_rank.transpose() * scores;
  samples.whitened = own.cast<double>();
}

double ShapeTerm::leverage(const MarkSamples& samples, Index i) const {
  return samples.deviations.col(i).dot(samples.whitened.col(i)) / (cut * count);
}

double ShapeTerm::evaluate(const MarkSamples& samples, Index i, Vector& gradient, Matrix& scratch) const {
  const double share = leverage(samples, i);
  const auto shape = samples.shapes.col(i);
  scratch.resize(mean.size(), 2);
  auto by_fit = scratch.col(0), by_shape = scratch.col(1);
  by_fit = samples.whitened.col(i) * (2 / (cut * std::max(share, 1.0))) + mean_gradient;

  // A change of size alone does nothing, since the shape is scaled to unit norm.
  const Complex turn = inner(mean, shape), response = inner(by_fit, shape);
  by_shape = shape * (-2 * (turn * std::conj(response)).real());
  add_multiple(by_shape, turn, by_fit);
  add_multiple(by_shape, response, mean);

  const Index marks = shape.size() / 2;
  const auto by_position = by_shape.cwiseProduct(samples.tangents.col(i));
  gradient = (by_position.head(marks) + by_position.tail(marks)) * (1 / samples.sizes[i]);
  return count * mode_cost(share) + mean_gradient.dot(samples.deviations.col(i));
}

void ShapeTerm::set_hessian(const MarkSamples& samples, Index i, bool member, MarkHessian& hessian) const {
  const double share = leverage(samples, i);
  const double stiffness =
      member ? std::max(1 - share - 1 / count, kLeastStiffness) : 1 / std::max(share, 1.0);
  const Complex factor =
      inner(samples.shapes.col(i), mean) * std::sqrt(2 * stiffness / cut) / samples.sizes[i];
  const Index marks = mean.size() / 2;
  hessian.diagonal.resize(marks);
  hessian.low_rank.resize(low_rank.rows(), marks);
  for (Index mark = 0; mark < marks; ++mark) {
    const Complex tangent = factor * Complex(samples.tangents(mark, i), samples.tangents(marks + mark, i));
    hessian.diagonal[mark] = float(squared(tangent));
    hessian.low_rank.col(mark) =
        low_rank.col(mark) * float(tangent.real()) + low_rank.col(marks + mark) * float(tangent.imag());
  }
}

double description_length(Matrix shapes, double sigma_cut, const Work& work) {
  align(shapes);
  shapes.colwise() -= Vector(shapes.rowwise().mean());
  Spectrum spectrum;
  return solve_gram(shapes, sigma_cut * sigma_cut, spectrum, work);
}

}  // namespace mdlshape
