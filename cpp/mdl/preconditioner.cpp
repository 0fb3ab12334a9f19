#include "mdl/preconditioner.h"

namespace mdlshape {
namespace {

// Of a block's mean diagonal. It keeps the inverse within single precision where knots slide for nothing.
constexpr float kDamping = 1e-3f;

// A symmetric matrix, with rows of zeros to fill its last packet.
using Block = Eigen::MatrixXf;

// Turns a positive definite matrix into minus its inverse, by the sweep operator (Goodnight 1979). At the
// size of a block that is several times as fast as solving a Cholesky factor for the identity.
void sweep(Block& matrix) {
  const Index size = matrix.cols(), rows = matrix.rows();
  Eigen::VectorXf pivot(rows);
  const Packet lanes = Packet::LinSpaced(0, kPacket - 1);
  for (Index k = 0; k < size; ++k) {
    pivot = matrix.col(k);
    const float inverse = 1 / pivot[k], *factors = pivot.data();
    for (Index row = 0; row < rows; row += kPacket) {
      const Packet at_pivot = (1 - (lanes - float(k - row)).abs()).max(0.f);
      const Packet scaled = (Packet::Map(factors + row) - at_pivot) * inverse;
      float* entries = matrix.data() + row;
      for (Index j = 0; j < size; ++j) Packet::Map(entries + j * rows) -= scaled * factors[j];
      Packet::Map(entries + k * rows) = scaled - at_pivot;
    }
  }
}

void invert_where_movable(Block& block, VectorView movable) {
  const float scale = 1 / block.diagonal().mean();
  block *= scale;
  for (Index k = 0; k < block.cols(); ++k) {
    if (movable[k] != 0) continue;
    block.row(k).setZero();
    block.col(k).setZero();
    block(k, k) = 1;
  }
  sweep(block);
  block.diagonal().array() *= movable.array().cast<float>();
  block *= -scale;
}

// vector = block * vector, by way of any `scratch`.
void multiply(const Block& block, VectorRef vector, Eigen::MatrixXf& scratch) {
  scratch.resize(block.rows(), 2);
  scratch.col(0).head(vector.size()) = vector.cast<float>();
  scratch.col(1).noalias() = block * scratch.col(0).head(vector.size());
  vector = scratch.col(1).head(vector.size()).cast<double>();
}

// sum += S inverse S', where S is the derivative of the node parameters by the knots.
void add_over_nodes(const Hierarchy& hierarchy, VectorView knots, const Block& inverse, Block& sum,
                    Block& half) {
  half.setZero(inverse.rows(), inverse.rows());
  const auto add = [](Block& to, Index node, const Block& from, Index knot, double slope) {
    for (Index row = 0; row < to.rows(); row += kPacket)
      Packet::Map(&to(row, node)) += float(slope) * Packet::Map(&from(row, knot));
  };
  hierarchy.for_each_slope(
      knots, [&](Index node, Index knot, double slope) { add(half, node, inverse, knot, slope); });
  half.transposeInPlace();
  hierarchy.for_each_slope(knots,
                           [&](Index node, Index knot, double slope) { add(sum, node, half, knot, slope); });
}

}  // namespace

void Preconditioner::build(const Cost& cost, const Matrix& knots, const Matrix& movable) {
  const std::vector<CurveLayout>& curves = cost.layout().curves;
  const Index count = cost.count(), per_block = cost.specimens_per_block();
  knots_ = knots;
  inverses_.resize(size_t(count) * curves.size());
  scratch_.resize(count / per_block + 1);
  couplings_.clear();
  if (cost.node_weight() > 0) {
    for (const CurveLayout& curve : curves) {
      const Index nodes = curve.hierarchy.node_count();
      couplings_.push_back(Block::Zero(whole_packets(nodes), nodes));
    }
  }
  std::vector<std::vector<Block>> sums(scratch_.size(), couplings_);
  cost.work().for_blocks(count, per_block, [&](Index begin, Index end) {
    const Index block = begin / per_block;
    Block half;
    for (Index i = begin; i < end; ++i) {
      Block* inverses = &inverses_[size_t(i) * curves.size()];
      cost.hessian(i, inverses, scratch_[block]);
      for (size_t c = 0; c < curves.size(); ++c) {
        inverses[c].diagonal().array() += kDamping * inverses[c].diagonal().mean() + 1e-6f;
        invert_where_movable(inverses[c], curves[c].rows_of(movable.col(i)));
        if (!couplings_.empty())
          add_over_nodes(curves[c].hierarchy, curves[c].rows_of(knots.col(i)), inverses[c], sums[block][c],
                         half);
      }
    }
  });
  for (size_t c = 0; c < couplings_.size(); ++c) {
    couplings_[c].diagonal().setConstant(float(double(count * count) / (2 * cost.node_weight())));
    for (const std::vector<Block>& sum : sums) couplings_[c] += sum[c];
    invert_where_movable(couplings_[c], Vector::Ones(couplings_[c].cols()));
  }
}

void Preconditioner::apply_blocks(const Layout& layout, size_t c, Eigen::Ref<Matrix> gradient) {
  for (Index i = 0; i < gradient.cols(); ++i)
    multiply(inverses_[size_t(i) * layout.curves.size() + c], gradient.col(i), columns_);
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
      multiply(couplings_[c], drift, columns_);
      for_each_slope(
          [&](Index i, Index node, Index knot, double slope) { gradient(knot, i) -= slope * drift[node]; });
    }
    apply_blocks(cost.layout(), c, gradient);
  }
}

}  // namespace mdlshape
