#include "mdl/cost.h"

namespace mdlshape {
namespace {

constexpr double kWideArc = 2, kWideArcWeight = 10;

// block += S' stiffness S, where S is the derivative of the positions by the knots.
void fold_onto_knots(const Hierarchy& hierarchy, Index stride, const Stiffness& stiffness, Matrix& block,
                     Matrix& soft) {
  soft.setZero(stiffness.soft.rows(), block.rows());
  for (Index k = 0; k < hierarchy.arc_count(); ++k) {
    const Index first = hierarchy.mark_at(k), count = hierarchy.mark_at(k + 1) - first;
    const Index low = k, high = hierarchy.knot_at(k + 1);
    const double step = 1 / double(count);
    double at_low = 0, across = 0, at_high = 0;
    for (Index i = 0; i < count; ++i) {
      const double t = double(i) * step, u = t + step;
      const double own = stiffness.diagonal[first + i], link = stiffness.off_diagonal[first + i];
      at_low += (1 - t) * (own * (1 - t) + 2 * link * (1 - u));
      across += own * t * (1 - t) + link * (t * (1 - u) + u * (1 - t));
      at_high += t * (own * t + 2 * link * u);
    }
    block(low, low) += at_low;
    block(low, high) += across;
    block(high, low) += across;
    block(high, high) += at_high;
    for (Index mark = (first + stride - 1) / stride; mark * stride < first + count; ++mark) {
      const double t = double(mark * stride - first) * step;
      soft.col(low) += (1 - t) * stiffness.soft.col(mark);
      if (t > 0) soft.col(high) += t * stiffness.soft.col(mark);
    }
  }
  const Index last = hierarchy.knot_at(hierarchy.arc_count());
  block(last, last) += stiffness.diagonal[hierarchy.size()];
  if (!hierarchy.closed()) soft.col(last) += stiffness.soft.rightCols<1>();
  block.noalias() -= soft.transpose() * soft;
}

}  // namespace

Cost::Cost(std::vector<const Curve*> curves, Hierarchy hierarchy, Index stride, const Weights& weights,
           Vector target, const Work& work)
    : curves_(std::move(curves)),
      hierarchy_(std::move(hierarchy)),
      weights_(weights),
      target_(std::move(target)),
      work_(work) {
  const Index count = Index(curves_.size()), edges = hierarchy_.size();
  samples_.stride = stride;
  samples_.positions.resize(edges + 1, count);
  samples_.curves.assign(count, CurveSample(edges + 1));
  samples_.shapes.resize(2 * (edges / stride + !hierarchy_.closed()), count);
  samples_.sizes.resize(count);
  if (weights.elastic > 0) {
    samples_.velocities.resize(2 * edges, count);
    samples_.lengths.resize(edges, count);
  }
  learned_.shape.cut = weights.sigma_cut * weights.sigma_cut;
  spacing_costs_.resize(count);
  costs_alone_.resize(count);
  scratch_.resize(count / kOutlinesPerBlock + 1);
}

Cost::Cost(const Summary& summary, Hierarchy hierarchy, Index stride, const Weights& weights,
           const Work& work)
    : Cost({nullptr}, std::move(hierarchy), stride, weights, Vector(), work) {
  given_ = &summary;
}

double Cost::evaluate(const Matrix& knots, Matrix& gradient) {
  gradient.resizeLike(knots);
  work_.for_blocks(count(), kOutlinesPerBlock, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) sample(knots.col(i), i);
  });
  const double shared = given_ ? 0 : learn(knots);
  work_.for_blocks(count(), kOutlinesPerBlock, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      const double held = pull(knots.col(i), i, gradient.col(i), scratch_[begin / kOutlinesPerBlock]);
      spacing_costs_[i] = pull_spacing(knots.col(i), gradient.col(i));
      costs_alone_[i] = held + spacing_costs_[i];
    }
  });
  gradient *= 1 / double(count());
  return given_ ? costs_alone_[0] : shared + spacing_costs_.mean();
}

void Cost::sample(VectorView knots, Index i) {
  hierarchy_.spread(knots, samples_.positions.col(i));
  curves_[i]->sample(samples_.positions.col(i), samples_.curves[i]);
  ShapeTerm::prepare(samples_, i);
  if (weights_.elastic > 0) ElasticTerm::prepare(samples_, i);
}

double Cost::learn(const Matrix& knots) {
  const Vector mean = hierarchy_.mean_parameters(knots);
  learned_.node_pull = 2 * weights_.nodes * (mean - target_);
  // Two jobs, the shape term and the local terms, which a large set runs on a thread each.
  double global = 0, local = 0;
  const bool side_by_side = count() > 2 * kOutlinesPerBlock && weights_.elastic > 0;
  const Work inner = side_by_side ? Work() : work_.part(0, 1);
  work_.for_blocks(2, side_by_side ? 1 : 2, [&](Index begin, Index end) {
    if (begin == 0) global = learned_.shape.learn(samples_, spectrum_, inner);
    if (end == 2 && weights_.curvature > 0) local += learned_.curvature.learn(samples_, weights_.curvature);
    if (end == 2 && weights_.elastic > 0) local += learned_.elastic.learn(samples_, weights_.elastic);
  });
  return node_cost(weights_.nodes, mean, target_) + global + local;
}

double Cost::pull(VectorView knots, Index i, VectorRef gradient, Scratch& scratch) {
  const Summary& held = summary();
  Vector& by_positions = scratch.by_positions;
  by_positions.setZero(hierarchy_.size() + 1);
  double cost = held.shape.pull(samples_, i, by_positions, scratch.shape);
  if (weights_.curvature > 0) cost += held.curvature.pull(samples_, i, by_positions);
  if (weights_.elastic > 0) cost += held.elastic.pull(samples_, i, by_positions, scratch.elastic);
  hierarchy_.gather(by_positions, gradient);
  hierarchy_.for_each_slope(
      knots, [&](Index node, Index knot, double slope) { gradient[knot] += held.node_pull[node] * slope; });
  auto parameters = by_positions.head(hierarchy_.node_count());
  hierarchy_.to_parameters(knots, parameters);
  return cost + held.node_pull.dot(parameters);
}

double Cost::pull_spacing(VectorView knots, VectorRef gradient) const {
  if (weights_.spacing == 0) return 0;
  // One logarithm is taken, of the product, since they are slow.
  const Index arcs = hierarchy_.arc_count();
  const double span = hierarchy_.position_at(knots, arcs) - knots[0],
               weight = weights_.spacing / double(arcs);
  double product = 1, excess = 0, by_span = weights_.spacing / span;
  for (Index k = 0; k < arcs; ++k) {
    const double arc = hierarchy_.position_at(knots, k + 1) - knots[k], ratio = arc * (double(arcs) / span);
    const double over = std::max(ratio - kWideArc, 0.0), by_ratio = kWideArcWeight * 2 * over;
    product *= ratio;
    excess += kWideArcWeight * over * over;
    const double by_arc = weight * (by_ratio * ratio - 1) / arc;
    by_span -= weight * by_ratio * ratio / span;
    gradient[k] -= by_arc;
    gradient[hierarchy_.knot_at(k + 1)] += by_arc;
  }
  gradient[0] -= by_span;
  gradient[hierarchy_.knot_at(arcs)] += by_span;
  return weight * (excess - std::log(product));
}

void Cost::stiffness(Index i, Matrix& block, Scratch& scratch) const {
  const Summary& held = summary();
  const Index edges = hierarchy_.size();
  Stiffness& stiffness = scratch.stiffness;
  const auto steps = (samples_.positions.col(i).tail(edges) - samples_.positions.col(i).head(edges)).array();
  stiffness.off_diagonal = -weights_.spacing / double(edges) / steps.square();
  stiffness.diagonal.setZero(edges + 1);
  stiffness.diagonal.head(edges) -= stiffness.off_diagonal;
  stiffness.diagonal.tail(edges) -= stiffness.off_diagonal;
  held.shape.stiffen(samples_, i, !given_, stiffness, scratch.shape);
  if (weights_.curvature > 0) held.curvature.stiffen(samples_, i, stiffness);
  if (weights_.elastic > 0) held.elastic.stiffen(samples_, i, stiffness);

  block.setZero(hierarchy_.knot_count(), hierarchy_.knot_count());
  fold_onto_knots(hierarchy_, samples_.stride, stiffness, block, scratch.soft);
  block *= 1 / double(count());
}

}  // namespace mdlshape
