#include "geometry/procrustes.h"

#include <cmath>

namespace mdlshape {
namespace {

// Each iteration gains the ratio of the two largest eigenvalues, which is under 0.05 for shapes of one kind.
constexpr int kMostPowerIterations = 500;

// out = (the sum of the shapes' outer products) * vector
void apply_covariance(const Matrix& shapes, const Vector& vector, Vector& out) {
  out.setZero(vector.size());
  for (Index i = 0; i < shapes.cols(); ++i) add_multiple(out, inner(shapes.col(i), vector), shapes.col(i));
}

}  // namespace

Vector shape_of(PointsView points) {
  Vector shape(2 * points.rows());
  shape << points.col(0), points.col(1);
  return shape;
}

Points points_of(VectorView shape) { return Eigen::Map<const Matrix>(shape.data(), shape.size() / 2, 2); }

Complex inner(VectorView a, VectorView b) {
  const Index n = a.size() / 2;
  using Lanes = Eigen::Array<double, 8, 1>;
  const double *ax = a.data(), *ay = ax + n, *bx = b.data(), *by = bx + n;
  Lanes real = Lanes::Zero(), imaginary = Lanes::Zero();
  Index i = 0;
  for (; i + 8 <= n; i += 8) {
    const Lanes x = Lanes::Map(ax + i), y = Lanes::Map(ay + i), u = Lanes::Map(bx + i),
                v = Lanes::Map(by + i);
    real += x * u + y * v;
    imaginary += x * v - y * u;
  }
  Complex sum(real.sum(), imaginary.sum());
  for (; i < n; ++i) sum += Complex(ax[i] * bx[i] + ay[i] * by[i], ax[i] * by[i] - ay[i] * bx[i]);
  return sum;
}

void add_multiple(VectorRef sum, Complex factor, VectorView shape) {
  const Index n = shape.size() / 2;
  sum.head(n) += factor.real() * shape.head(n) - factor.imag() * shape.tail(n);
  sum.tail(n) += factor.real() * shape.tail(n) + factor.imag() * shape.head(n);
}

double normalise(VectorRef shape) {
  const Index n = shape.size() / 2;
  shape.head(n).array() -= shape.head(n).mean();
  shape.tail(n).array() -= shape.tail(n).mean();
  const double size = shape.norm();
  require(size > 0 && std::isfinite(size), "the marks of an outline must be finite and not all in one place");
  shape *= 1 / size;
  return size;
}

double find_mean(const Matrix& shapes, Vector& mean, Vector& scratch, double tolerance) {
  require(shapes.cols() > 0, "a mean needs at least one shape");
  if (mean.size() != shapes.rows()) {
    // One shape alone could be orthogonal to the answer.
    mean = shapes.col(0);
    for (Index i = 1; i < shapes.cols(); ++i) {
      add_multiple(mean, std::polar(1.0, std::arg(inner(shapes.col(i), mean))), shapes.col(i));
    }
    mean.normalize();
  }
  double eigenvalue = 0;
  for (int iteration = 0; iteration < kMostPowerIterations; ++iteration) {
    apply_covariance(shapes, mean, scratch);
    eigenvalue = scratch.norm();
    scratch *= 1 / eigenvalue;
    mean.swap(scratch);
    if ((scratch - mean).norm() < tolerance) break;
  }
  return eigenvalue;
}

double find_mean(const Matrix& shapes, Vector& mean, double tolerance) {
  Vector scratch;
  return find_mean(shapes, mean, scratch, tolerance);
}

void fit_to_mean(const Matrix& shapes, const Vector& mean, Matrix& fits) {
  fits.setZero(shapes.rows(), shapes.cols());
  for (Index i = 0; i < shapes.cols(); ++i)
    add_multiple(fits.col(i), inner(shapes.col(i), mean), shapes.col(i));
}

Vector gradient_through_mean(const Matrix& shapes, const Vector& mean, double eigenvalue, Vector by_mean) {
  // Sums the series for (eigenvalue - covariance)^-1 by_mean, across the mean.
  Vector sum = Vector::Zero(mean.size()), next;
  for (int iteration = 0; iteration < kMostPowerIterations; ++iteration) {
    add_multiple(by_mean, -inner(mean, by_mean), mean);
    by_mean /= eigenvalue;
    sum += by_mean;
    if (by_mean.norm() <= 1e-3 * sum.norm()) break;
    apply_covariance(shapes, by_mean, next);
    by_mean.swap(next);
  }
  return sum;
}

Vector align(Matrix& shapes) {
  for (Index i = 0; i < shapes.cols(); ++i) normalise(shapes.col(i));
  Vector mean;
  find_mean(shapes, mean);
  Matrix fits;
  fit_to_mean(shapes, mean, fits);
  shapes.swap(fits);
  return mean;
}

Matrix shapes_of(const Eigen::Ref<const RowMatrix>& marks) {
  const Index n = marks.cols() / 2;
  Matrix shapes(2 * n, marks.rows());
  for (Index i = 0; i < marks.rows(); ++i)
    Matrix::Map(shapes.col(i).data(), n, 2) = Points::Map(marks.row(i).data(), n, 2);
  return shapes;
}

std::pair<RowMatrix, Vector> fit_marks(const Eigen::Ref<const RowMatrix>& marks, PointsView mean) {
  require(marks.cols() == mean.size(), "the marks and their mean must have equally many points");
  const Index n = mean.rows();
  const Vector target = shape_of(mean);
  RowMatrix fits(marks.rows(), 2 * n);
  Vector sizes(marks.rows());
  Matrix fit;
  for (Index i = 0; i < marks.rows(); ++i) {
    Matrix shape = shapes_of(marks.row(i));
    sizes[i] = normalise(shape.col(0));
    fit_to_mean(shape, target, fit);
    Points::Map(fits.row(i).data(), n, 2) = Matrix::Map(fit.data(), n, 2);
  }
  return {std::move(fits), std::move(sizes)};
}

}  // namespace mdlshape
