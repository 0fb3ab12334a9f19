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

// sum += S inverse S', where S is the derivative of the node parameters by the knots.
void add_over_nodes(const Hierarchy& hierarchy, VectorView knots, const Matrix& inverse, Matrix& sum,
                    Matrix& half) {
  half.setZero(inverse.rows(), hierarchy.node_count());
  hierarchy.for_each_slope(
      knots, [&](Index node, Index knot, double slope) { half.col(node) += slope * inverse.col(knot); });
  half.transposeInPlace();
  hierarchy.for_each_slope(
      knots, [&](Index node, Index knot, double slope) { sum.col(node) += slope * half.col(knot); });
}

}  // namespace

void Preconditioner::build(const Cost& cost, const Matrix& knots, const Matrix& movable) {
  const std::vector<CurveLayout>& curves = cost.layout().curves;
  const Index count = cost.count(), per_block = cost.specimens_per_block();
  knots_ = knots;
  inverses_.resize(size_t(count) * curves.size());
  scratch_.resize(count / per_block + 1);
  couplings_.clear();
  for (size_t c = 0; cost.node_weight() > 0 && c < curves.size(); ++c)
    couplings_.push_back(Matrix::Zero(curves[c].hierarchy.node_count(), curves[c].hierarchy.node_count()));
  std::vector<std::vector<Matrix>> sums(scratch_.size(), couplings_);
  cost.work().for_blocks(count, per_block, [&](Index begin, Index end) {
    const Index block = begin / per_block;
    Matrix half;
    for (Index i = begin; i < end; ++i) {
      Matrix* inverses = &inverses_[size_t(i) * curves.size()];
      cost.hessian(i, inverses, scratch_[block]);
      for (size_t c = 0; c < curves.size(); ++c) {
        inverses[c].diagonal().array() += kDamping * inverses[c].diagonal().mean() + 1e-6;
        invert_where_movable(inverses[c], curves[c].rows_of(movable.col(i)));
        if (!couplings_.empty())
          add_over_nodes(curves[c].hierarchy, curves[c].rows_of(knots.col(i)), inverses[c], sums[block][c],
                         half);
      }
    }
  });
  for (size_t c = 0; c < couplings_.size(); ++c) {
    couplings_[c].diagonal().setConstant(double(count * count) / (2 * cost.node_weight()));
    for (const std::vector<Matrix>& sum : sums) couplings_[c] += sum[c];
    invert_where_movable(couplings_[c], Vector::Ones(couplings_[c].rows()));
  }
}

void Preconditioner::apply_blocks(const Layout& layout, size_t c, Eigen::Ref<Matrix> gradient) {
  for (Index i = 0; i < gradient.cols(); ++i) {
    column_.noalias() = inverses_[size_t(i) * layout.curves.size() + c] * gradient.col(i);
    gradient.col(i) = column_;
  }
}

void Preconditioner::apply(const Cost& cost, Matrix& whole_gradient) {
  for (size_t c = 0; c < cost.layout().curves.size(); ++c) {
    const CurveLayout& curve = cost.layout().curves[c];
    auto gradient = curve.rows_of(whole_gradient);
    const auto for_each_slope = [&](auto visit) {
      for (Index i = 0; i < gradient.cols(); ++i) {
        curve.hierarchy.for_each_slope(
            curve.rows_of(knots_.col(i)),
            [&](Index node, Index knot, double slope) { visit(i, node, knot, slope); });
      }
    };
    if (!couplings_.empty()) {
      Matrix step = gradient;
      apply_blocks(cost.layout(), c, step);
      Vector drift = Vector::Zero(curve.hierarchy.node_count());
      for_each_slope(
          [&](Index i, Index node, Index knot, double slope) { drift[node] += slope * step(knot, i); });
      const Vector restraint = couplings_[c] * drift;
      for_each_slope([&](Index i, Index node, Index knot, double slope) {
        gradient(knot, i) -= slope * restraint[node];
      });
    }
    apply_blocks(cost.layout(), c, gradient);
  }
}

}  // namespace mdlshape
