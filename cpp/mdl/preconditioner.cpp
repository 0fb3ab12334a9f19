#include "mdl/preconditioner.h"

namespace mdlshape {
namespace {

constexpr double kDamping = 1e-3;  // of a block's mean diagonal

// Gauss-Jordan elimination, which needs no pivoting on a positive definite matrix. At the size of a block it
// is several times as fast as solving a Cholesky factor for the identity.
void invert(Matrix& matrix) {
  const Index size = matrix.rows();
  Vector pivot(size);
  for (Index k = 0; k < size; ++k) {
    const double inverse = 1 / matrix(k, k);
    pivot = matrix.col(k) * inverse;
    pivot[k] = 1 - inverse;
    const double* __restrict from = pivot.data();
    for (Index j = 0; j < size; ++j) {
      double* __restrict column = &matrix(0, j);
      const double factor = column[k];
      for (Index i = 0; i < size; ++i) column[i] -= factor * from[i];
    }
    matrix.col(k) = -pivot;
    matrix(k, k) = inverse;
  }
}

void invert_where_movable(Matrix& block, VectorView movable) {
  const double scale = 1 / block.diagonal().mean();
  block *= scale;
  for (Index k = 0; k < block.rows(); ++k) {
    if (movable[k] != 0) continue;
    block.row(k).setZero();
    block.col(k).setZero();
    block(k, k) = 1;
  }
  invert(block);
  block.diagonal().array() *= movable.array();
  block *= scale;
}

}  // namespace

void Preconditioner::build(const Cost& cost, const Matrix& knots, const Matrix& movable) {
  const Hierarchy& hierarchy = cost.hierarchy();
  const Index count = cost.count(), nodes = hierarchy.node_count();
  const bool coupled = cost.node_weight() > 0;
  knots_ = knots;
  inverses_.resize(count);
  scratch_.resize(count / kOutlinesPerBlock + 1);
  std::vector<Matrix> sums(coupled ? scratch_.size() : 0, Matrix::Zero(nodes, nodes));
  cost.work().for_blocks(count, kOutlinesPerBlock, [&](Index begin, Index end) {
    const Index block = begin / kOutlinesPerBlock;
    Matrix half;
    for (Index i = begin; i < end; ++i) {
      cost.stiffness(i, inverses_[i], scratch_[block]);
      inverses_[i].diagonal().array() += kDamping * inverses_[i].diagonal().mean() + 1e-6;
      invert_where_movable(inverses_[i], movable.col(i));
      if (!coupled) continue;
      half.setZero(knots.rows(), nodes);
      hierarchy.for_each_slope(knots.col(i), [&](Index node, Index knot, double slope) {
        half.col(node) += slope * inverses_[i].col(knot);
      });
      half.transposeInPlace();
      hierarchy.for_each_slope(knots.col(i), [&](Index node, Index knot, double slope) {
        sums[block].col(node) += slope * half.col(knot);
      });
    }
  });
  if (!coupled) return;
  coupling_ = Matrix::Identity(nodes, nodes) * double(count * count) / (2 * cost.node_weight());
  for (const Matrix& sum : sums) coupling_ += sum;
  invert_where_movable(coupling_, Vector::Ones(nodes));
}

void Preconditioner::apply_blocks(Matrix& gradient) {
  for (Index i = 0; i < gradient.cols(); ++i) {
    column_.noalias() = inverses_[i] * gradient.col(i);
    gradient.col(i) = column_;
  }
}

void Preconditioner::apply(const Cost& cost, Matrix& gradient) {
  if (cost.node_weight() > 0) {
    const Hierarchy& hierarchy = cost.hierarchy();
    Matrix step = gradient;
    apply_blocks(step);
    Vector drift = Vector::Zero(hierarchy.node_count());
    for (Index i = 0; i < step.cols(); ++i) {
      hierarchy.for_each_slope(
          knots_.col(i), [&](Index node, Index knot, double slope) { drift[node] += slope * step(knot, i); });
    }
    const Vector restraint = coupling_ * drift;
    for (Index i = 0; i < step.cols(); ++i) {
      hierarchy.for_each_slope(knots_.col(i), [&](Index node, Index knot, double slope) {
        gradient(knot, i) -= slope * restraint[node];
      });
    }
  }
  apply_blocks(gradient);
}

}  // namespace mdlshape
