#include "mdl/tridiagonal.h"

#include <cmath>

namespace mdlshape {
namespace {

constexpr Index kRowsAtOnce = 8;
using Rows = Eigen::Array<double, kRowsAtOnce, 1>;

Index padded_rows(Index rows) { return (rows + kRowsAtOnce - 1) / kRowsAtOnce * kRowsAtOnce; }

// Turns the first `count` entries into the v for which I - v v' maps them onto the last of them, which is
// returned.
double make_reflector(Vector& entries, Index count) {
  const double norm = entries.head(count).norm(), last = entries[count - 1],
               image = -std::copysign(norm, last);
  entries[count - 1] -= image;
  entries.head(count) *= norm > 1e-100 ? 1 / std::sqrt(norm * (norm + std::abs(last))) : 0;
  return image;
}

}  // namespace

Tridiagonal::Tridiagonal(Index size)
    : matrix_(Matrix::Zero(padded_rows(size), size)),
      diagonal_(size),
      off_diagonal_(Vector::Zero(size)),
      reflector_(padded_rows(size)),
      update_(padded_rows(size)),
      next_reflector_(padded_rows(size)),
      product_(padded_rows(size)) {}

void Tridiagonal::reduce() {
  reflector_.setZero();
  update_.setZero();
  for (Index k = size() - 1; k >= 0; --k) {
    // The last step's update of the matrix is still owed. It is paid in the pass that this step needs anyway.
    const Index rows = padded_rows(k + 1);
    next_reflector_.head(rows) =
        matrix_.col(k).head(rows) - reflector_.head(rows) * update_[k] - update_.head(rows) * reflector_[k];
    diagonal_[k] = next_reflector_[k];
    if (k == 0) break;
    next_reflector_.segment(k, rows - k).setZero();
    off_diagonal_[k] = make_reflector(next_reflector_, k);
    matrix_.col(k).head(rows) = next_reflector_.head(rows);

    const double *v = reflector_.data(), *w = update_.data(), *next = next_reflector_.data();
    const Index stride = matrix_.rows();
    for (Index row = 0; row < k; row += kRowsAtOnce) {
      const Rows own_v = Rows::Map(v + row), own_w = Rows::Map(w + row);
      Rows sum = Rows::Zero();
      double* entries = matrix_.data() + row;
      for (Index column = 0; column < k; ++column, entries += stride) {
        const Rows updated = Rows::Map(entries) - own_v * w[column] - own_w * v[column];
        Rows::Map(entries) = updated;
        sum += updated * next[column];
      }
      Rows::Map(product_.data() + row) = sum;
    }
    reflector_.swap(next_reflector_);
    const Index live = padded_rows(k);
    update_.head(live) =
        product_.head(live) - 0.5 * product_.head(live).dot(reflector_.head(live)) * reflector_.head(live);
    update_.segment(k, live - k).setZero();
  }
}

void Tridiagonal::restore(Matrix& vectors) const {
  Eigen::Array<double, kRowsAtOnce, Eigen::Dynamic> some(kRowsAtOnce, size());
  for (Index first = 0; first < vectors.rows(); first += kRowsAtOnce) {
    const Index count = std::min(kRowsAtOnce, vectors.rows() - first);
    some.setZero();
    some.topRows(count) = vectors.middleRows(first, count);
    for (Index k = 1; k < size(); ++k) {
      Rows along = Rows::Zero();
      for (Index i = 0; i < k; ++i) along += some.col(i) * matrix_(i, k);
      for (Index i = 0; i < k; ++i) some.col(i) -= along * matrix_(i, k);
    }
    vectors.middleRows(first, count) = some.topRows(count);
  }
}

}  // namespace mdlshape
