#include "mdl/shape_term.h"

#include <algorithm>

#include "geometry/procrustes.h"

namespace mdlshape {
namespace {

enum ScratchColumn { kDeviation, kForce, kWeights, kByShape, kScratchColumns };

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
  Matrix rows = Matrix::Zero(4, mean.size());
  rows.row(0).head(marks).setConstant(1 / std::sqrt(marks));
  rows.row(1).tail(marks).setConstant(1 / std::sqrt(marks));
  rows.row(2) << -mean.tail(marks).transpose(), mean.head(marks).transpose();
  rows.row(3) = mean - modes.transpose() * (modes * mean);
  return rows;
}

}  // namespace

double ShapeTerm::fit(const MarkSamples& samples, Spectrum& spectrum, const Work& work) {
  const Matrix& shapes = samples.shapes;
  count = double(shapes.cols());
  const double eigenvalue = find_mean(shapes, mean);
  Matrix deviations;
  fit_to_mean(shapes, mean, deviations);
  centre = deviations.rowwise().mean();
  deviations.colwise() -= centre;
  const double length = solve_gram(deviations, cut, spectrum, work);

  Matrix modes = spectrum.vectors();
  if (spectrum.size() == shapes.cols()) {
    modes = modes * deviations.transpose();
    modes.array().colwise() *= (spectrum.values().array() * count * cut).rsqrt();
  }
  soft.resize(modes.rows() + 4, shapes.rows());
  soft.bottomRows(4) = pose_directions(mean, modes);
  modes.array().colwise() *= (1 - spectrum.values().array().inverse()).max(0.0).sqrt();
  soft.topRows(modes.rows()) = modes;

  work.for_blocks(shapes.cols(), 2 * kCurvesPerBlock, [&](Index begin, Index end) {
    auto forces = deviations.middleCols(begin, end - begin);
    const Matrix weights = modes * forces;
    forces.noalias() -= modes.transpose() * weights;
  });
  Vector by_mean = Vector::Zero(shapes.rows());
  for (Index i = 0; i < shapes.cols(); ++i) {
    add_multiple(by_mean, inner(shapes.col(i), deviations.col(i)), shapes.col(i));
  }
  mean_gradient = gradient_through_mean(shapes, mean, eigenvalue, by_mean * (2 / cut));
  return length;
}

double ShapeTerm::leverage(const MarkSamples& samples, Index i, Matrix& scratch) const {
  scratch.resize(mean.size(), kScratchColumns);
  const auto modes = soft.topRows(soft.rows() - 4);
  auto deviation = scratch.col(kDeviation), force = scratch.col(kForce);
  auto weights = scratch.col(kWeights).head(modes.rows());
  deviation = -centre;
  add_multiple(deviation, inner(samples.shapes.col(i), mean), samples.shapes.col(i));
  weights.noalias() = modes * deviation;
  force = deviation;
  force.noalias() -= modes.transpose() * weights;
  return deviation.dot(force) / (cut * count);
}

double ShapeTerm::evaluate(const MarkSamples& samples, Index i, Vector& gradient, Matrix& scratch) const {
  const double share = leverage(samples, i, scratch);
  const auto shape = samples.shapes.col(i);
  auto by_fit = scratch.col(kForce), by_shape = scratch.col(kByShape);
  by_fit = by_fit * (2 / (cut * std::max(share, 1.0))) + mean_gradient;

  by_shape.setZero();
  add_multiple(by_shape, inner(mean, shape), by_fit);
  add_multiple(by_shape, inner(by_fit, shape), mean);
  by_shape = (by_shape - shape * shape.dot(by_shape)) * (1 / samples.sizes[i]);

  const Index marks = shape.size() / 2;
  by_shape.array() *= samples.tangents.col(i).array();
  gradient = by_shape.head(marks) + by_shape.tail(marks);
  return count * mode_cost(share) + mean_gradient.dot(scratch.col(kDeviation));
}

void ShapeTerm::set_hessian(const MarkSamples& samples, Index i, bool member, MarkHessian& hessian,
                            Matrix& scratch) const {
  const double share = leverage(samples, i, scratch);
  const double give = member ? std::max(1 - share - 1 / count, 0.05) : 1 / std::max(share, 1.0);
  const Complex factor = inner(samples.shapes.col(i), mean) * std::sqrt(2 * give / cut) / samples.sizes[i];
  const Index marks = mean.size() / 2;
  hessian.diagonal.resize(marks);
  hessian.soft.resize(soft.rows(), marks);
  for (Index mark = 0; mark < marks; ++mark) {
    const Complex tangent = factor * Complex(samples.tangents(mark, i), samples.tangents(marks + mark, i));
    hessian.diagonal[mark] = squared(tangent);
    hessian.soft.col(mark) = soft.col(mark) * tangent.real() + soft.col(marks + mark) * tangent.imag();
  }
}

double description_length(Matrix shapes, double sigma_cut, const Work& work) {
  align(shapes);
  shapes.colwise() -= Vector(shapes.rowwise().mean());
  Spectrum spectrum;
  return solve_gram(shapes, sigma_cut * sigma_cut, spectrum, work);
}

}  // namespace mdlshape
