#include "slide/bending.h"

#include <Eigen/Cholesky>
#include <Eigen/QR>

namespace mdlshape {
namespace {

// At a radius of 1, this lets the spline miss by so little that only points within about a ten-thousandth of
// each other notice. Without it those would make the matrix singular.
constexpr double kSmoothing = 1e-7;

}  // namespace

Matrix bending_matrix(Eigen::VectorXcd reference) {
  const Index count = reference.size(), bends = count - 3;
  if (bends <= 0) return Matrix::Zero(count, count);
  reference.array() -= reference.mean();
  reference *= std::sqrt(double(count)) / reference.norm();

  Matrix kernel(count, count), affine(count, 3);
  for (Index j = 0; j < count; ++j) {
    kernel(j, j) = kSmoothing;
    for (Index i = 0; i < j; ++i) {
      const double square = squared(reference[i] - reference[j]);
      kernel(i, j) = kernel(j, i) = square * std::log(square + 1e-300);
    }
  }
  affine << Vector::Ones(count), reference.real(), reference.imag();

  // The kernel is positive definite on all that is orthogonal to the affine maps, and B is its inverse there.
  const Matrix basis = Matrix(affine.householderQr().householderQ()).rightCols(bends);
  const Eigen::LLT<Matrix> factor(basis.transpose() * kernel * basis);
  require(factor.info() == Eigen::Success, "the mean shape has no bending energy to slide by");
  return basis * factor.solve(basis.transpose());
}

}  // namespace mdlshape
