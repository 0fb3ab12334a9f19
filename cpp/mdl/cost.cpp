#include "mdl/cost.h"

#include "geometry/procrustes.h"
#include "support/checks.h"

namespace mdlshape {
namespace {

// An arc of over this many even shares is charged for, so that no stretch goes without marks. At half of it
// the marks cannot follow features, and the error against landmarks is 3% to 7% higher.
constexpr double kWideArc = 2;
// An arc of three shares then costs eight times what one of a third does. Half or twice changes little.
constexpr double kWideArcWeight = 10;

// block = S' (hessian - low_rank' low_rank) S, where S is the derivative of the positions by the knots.
void fold_onto_knots(const CurveLayout& curve, const CurveHessian& hessian,
                     const Eigen::MatrixXf& low_rank_by_marks, Eigen::MatrixXf& block,
                     Eigen::MatrixXf& low_rank) {
  const Hierarchy& hierarchy = curve.hierarchy;
  const Index stride = curve.stride;
  const auto own_low_rank = low_rank_by_marks.middleCols(curve.first_mark, curve.mark_count());
  block.setZero(whole_packets(hierarchy.knot_count()), hierarchy.knot_count());
  low_rank.setZero(own_low_rank.rows(), block.rows());
  for (Index k = 0, mark = 0; k < hierarchy.arc_count(); ++k) {
    const Index first = hierarchy.mark_at(k), count = hierarchy.mark_at(k + 1) - first;
    const Index low = k, high = hierarchy.knot_at(k + 1);
    const float step = 1 / float(count);
    float at_low = 0, across = 0, at_high = 0;
    for (Index i = 0; i < count; ++i) {
      const float t = float(i) * step, u = t + step;
      const float own = hessian.diagonal[first + i], link = hessian.off_diagonal[first + i];
      at_low += (1 - t) * (own * (1 - t) + 2 * link * (1 - u));
      across += own * t * (1 - t) + link * (t * (1 - u) + u * (1 - t));
      at_high += t * (own * t + 2 * link * u);
    }
    block(low, low) += at_low;
    block(low, high) += across;
    block(high, low) += across;
    block(high, high) += at_high;
    for (; mark * stride < first + count; ++mark) {
      const float t = float(mark * stride - first) * step;
      low_rank.col(low) += (1 - t) * own_low_rank.col(mark);
      if (t > 0) low_rank.col(high) += t * own_low_rank.col(mark);
    }
  }
  const Index last = hierarchy.knot_at(hierarchy.arc_count());
  block(last, last) += hessian.diagonal[hierarchy.size()];
  if (!hierarchy.closed()) low_rank.col(last) += own_low_rank.rightCols<1>();
  block.noalias() -= low_rank.transpose() * low_rank.leftCols(block.cols());
}

double spacing_term(const Hierarchy& hierarchy, double spacing, VectorView knots, VectorRef gradient) {
  if (spacing == 0) return 0;
  // One logarithm is taken, of the product, since they are slow.
  const Index arcs = hierarchy.arc_count();
  const double span = hierarchy.position_at(knots, arcs) - knots[0], weight = spacing / double(arcs);
  double product = 1, excess = 0, by_span = spacing / span;
  for (Index k = 0; k < arcs; ++k) {
    const double arc = hierarchy.position_at(knots, k + 1) - knots[k], ratio = arc * (double(arcs) / span);
    const double over = std::max(ratio - kWideArc, 0.0), by_ratio = kWideArcWeight * 2 * over;
    product *= ratio;
    excess += kWideArcWeight * over * over;
    const double by_arc = weight * (by_ratio * ratio - 1) / arc;
    by_span -= weight * by_ratio * ratio / span;
    gradient[k] -= by_arc;
    gradient[hierarchy.knot_at(k + 1)] += by_arc;
  }
  gradient[0] -= by_span;
  gradient[hierarchy.knot_at(arcs)] += by_span;
  return weight * (excess - std::log(product));
}

// Every `stride`-th of a curve's values, as many as it has marks.
template <class Values>
auto at_marks(const CurveLayout& curve, Values& values) {
  return values(Eigen::seqN(0, curve.mark_count(), curve.stride));
}

}  // namespace

void Statistics::check(const Layout& layout, const Weights& weights) const {
  const Index coordinates = 2 * layout.mark_count;
  require_of_model(shape.cut > 0 && shape.count > 0 && curves.size() == layout.curves.size());
  for (const Vector* part : {&shape.mean, &shape.centre, &shape.mean_gradient})
    require_array(*part, coordinates);
  require_array(shape.low_rank, std::clamp<Index>(shape.low_rank.rows(), 4, coordinates + 4 + kPacket),
                coordinates);
  for (size_t c = 0; c < curves.size(); ++c) {
    const Hierarchy& hierarchy = layout.curves[c].hierarchy;
    require_array(curves[c].node_gradient, hierarchy.node_count());
    if (weights.elastic > 0) require_array(curves[c].elastic.mean, 2 * hierarchy.size());
    if (weights.curvature > 0) {
      require_array(curves[c].curvature.mean, hierarchy.size() + 1, kCurvatureScales);
      require_array(curves[c].curvature.slopes, hierarchy.size() + 1, kCurvatureScales);
    }
    if (const Index columns = layout.curves[c].profile_columns) {
      require_array(curves[c].image.mean, hierarchy.size() + 1, columns);
      require_array(curves[c].image.slopes, hierarchy.size() + 1, columns);
    }
  }
}

Cost::Cost(std::vector<Configuration> specimens, Layout layout, const Weights& weights,
           std::vector<Vector> targets, const Work& work)
    : specimens_(std::move(specimens)),
      layout_(std::move(layout)),
      weights_(weights),
      targets_(std::move(targets)),
      work_(work),
      marks_{Matrix(2 * layout_.mark_count, count()), Vector(count()),
             Matrix::Zero(2 * layout_.mark_count, count())},
      spacing_costs_(count()),
      costs_alone_(count()) {
  const bool on_outlines = specimens_[0].outline;
  for (const CurveLayout& curve : layout_.curves) {
    const Index edges = curve.hierarchy.size(), elastic_edges = weights.elastic > 0 ? edges : 0;
    samples_.push_back({Matrix(edges + 1, count()),
                        std::vector(specimens_.size(), CurveSample(on_outlines ? 0 : edges + 1)),
                        Eigen::MatrixXf(2 * elastic_edges, count()), Eigen::MatrixXf(elastic_edges, count()),
                        Eigen::VectorXf(count())});
  }
  fitted_.shape.cut = weights.sigma_cut * weights.sigma_cut;
  fitted_.curves.resize(samples_.size());
  scratch_.resize(count() / specimens_per_block() + 1);
}

Cost::Cost(const Statistics& statistics, Layout layout, const Weights& weights, const Work& work)
    : Cost({Configuration{}}, std::move(layout), weights, {}, work) {
  given_ = &statistics;
}

double Cost::evaluate(const Matrix& knots, Matrix& gradient) {
  gradient.resizeLike(knots);
  sample(knots);
  if (given_) given_->shape.compare(marks_, scratch_[0].low_rank);
  const double shared = given_ ? 0 : fit(knots);
  work_.for_blocks(count(), specimens_per_block(), [&](Index begin, Index end) {
    Scratch& scratch = scratch_[begin / specimens_per_block()];
    for (Index i = begin; i < end; ++i) {
      double held = statistics().shape.evaluate(marks_, i, scratch.by_marks, scratch.shape), spacing = 0;
      for (size_t c = 0; c < samples_.size(); ++c) {
        const CurveLayout& curve = layout_.curves[c];
        const VectorView own_knots = curve.rows_of(knots.col(i));
        VectorRef own_gradient = curve.rows_of(gradient.col(i));
        held += evaluate_curve(own_knots, i, c, own_gradient, scratch);
        spacing += spacing_term(curve.hierarchy, weights_.spacing, own_knots, own_gradient);
      }
      spacing_costs_[i] = spacing;
      costs_alone_[i] = held + spacing;
    }
  });
  gradient *= 1 / double(count());
  return given_ ? costs_alone_[0] : shared + spacing_costs_.mean();
}

double Cost::shape_length(const Matrix& knots) {
  sample(knots);
  return description_length(marks_.shapes, weights_.sigma_cut, work_);
}

void Cost::sample(const Matrix& knots) {
  work_.for_blocks(count(), specimens_per_block(), [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) sample_specimen(knots.col(i), i);
  });
}

void Cost::sample_specimen(VectorView knots, Index i) {
  const Configuration& specimen = specimens_[i];
  const Index marks = layout_.mark_count;
  double *shape = marks_.shapes.col(i).data(), *tangents = marks_.tangents.col(i).data();
  for (size_t c = 0; c < samples_.size(); ++c) {
    const CurveLayout& curve = layout_.curves[c];
    CurveSample& values = samples_[c].curves[i];
    curve.hierarchy.spread(curve.rows_of(knots), samples_[c].positions.col(i));
    if (specimen.outline) {
      specimen.outline->sample(samples_[c].positions.col(i).head(marks), marks_.shapes.col(i),
                               marks_.tangents.col(i));
      continue;
    }
    specimen.curves[c].curve->sample(samples_[c].positions.col(i), values);
    if (weights_.elastic > 0) ElasticTerm::prepare(samples_[c], i);
    if (is_guided(c) && specimen.curves[c].profile) {
      specimen.curves[c].profile->sample(samples_[c].positions.col(i), values.profile, values.profile_slope);
    } else if (is_guided(c)) {
      values.profile_slope = values.profile.setZero(values.x.size(), curve.profile_columns);
    }

    const auto [factor, shift] = specimen.curves[c].frame;
    const double a = factor.real(), b = factor.imag();
    for (Index mark = curve.first_mark, at = 0, last = mark + curve.mark_count(); mark < last;
         ++mark, at += curve.stride) {
      shape[mark] = a * values.x[at] - b * values.y[at] + shift.real();
      shape[marks + mark] = a * values.y[at] + b * values.x[at] + shift.imag();
      tangents[mark] = a * values.x_slope[at] - b * values.y_slope[at];
      tangents[marks + mark] = a * values.y_slope[at] + b * values.x_slope[at];
    }
  }
  const Index loose = specimen.points.size();
  marks_.shapes.col(i).segment(marks - loose, loose) = specimen.points.real();
  marks_.shapes.col(i).tail(loose) = specimen.points.imag();
  marks_.sizes[i] = normalise(marks_.shapes.col(i));
}

// The shape term and each curve's local terms are jobs of their own, which a large set spreads over threads.
double Cost::fit(const Matrix& knots) {
  const Index jobs = 1 + Index(samples_.size());
  const bool side_by_side = count() > 2 * specimens_per_block() && weights_.elastic > 0;
  const Work inner = side_by_side ? Work() : work_.part(0, 1);
  Vector terms(jobs);
  work_.for_blocks(jobs, side_by_side ? 1 : jobs, [&](Index begin, Index end) {
    for (Index job = begin; job < end; ++job)
      terms[job] = job == 0 ? fitted_.shape.fit(marks_, spectrum_, inner) : fit_curve(knots, size_t(job - 1));
  });
  return terms.sum();
}

double Cost::fit_curve(const Matrix& knots, size_t c) {
  const CurveLayout& curve = layout_.curves[c];
  CurveStatistics& fitted = fitted_.curves[c];
  const Vector mean = curve.hierarchy.mean_parameters(curve.rows_of(knots));
  fitted.node_gradient = 2 * weights_.nodes * (mean - targets_[c]);
  double cost = node_cost(weights_.nodes, mean, targets_[c]);
  if (weights_.curvature > 0) cost += fitted.curvature.fit(samples_[c], weights_.curvature);
  if (weights_.elastic > 0) cost += fitted.elastic.fit(samples_[c], weights_.elastic);
  if (is_guided(c)) cost += fitted.image.fit(samples_[c], weights_.image);
  return cost;
}

// Sets the curve's gradient, with the shape term's from scratch.by_marks.
double Cost::evaluate_curve(VectorView knots, Index i, size_t c, VectorRef gradient, Scratch& scratch) const {
  const CurveLayout& curve = layout_.curves[c];
  const Hierarchy& hierarchy = curve.hierarchy;
  const CurveStatistics& held = statistics().curves[c];
  Eigen::VectorXf& by_positions = scratch.by_positions;
  by_positions.setZero(hierarchy.size() + 1);
  at_marks(curve, by_positions) =
      scratch.by_marks.segment(curve.first_mark, curve.mark_count()).cast<float>();
  double cost = 0;
  if (weights_.curvature > 0) cost += held.curvature.evaluate(samples_[c], i, by_positions);
  if (weights_.elastic > 0) cost += held.elastic.evaluate(samples_[c], i, by_positions);
  if (is_guided(c)) cost += held.image.evaluate(samples_[c], i, by_positions);
  hierarchy.gather(by_positions, gradient);
  hierarchy.for_each_slope(knots, [&](Index node, Index knot, double slope) {
    gradient[knot] += held.node_gradient[node] * slope;
  });
  scratch.parameters.resize(hierarchy.node_count());
  hierarchy.to_parameters(knots, scratch.parameters);
  return cost + held.node_gradient.dot(scratch.parameters);
}

void Cost::hessian(Index i, Eigen::MatrixXf* blocks, Scratch& scratch) const {
  statistics().shape.set_hessian(marks_, i, !given_, scratch.marks);
  CurveHessian& hessian = scratch.curve;
  for (size_t c = 0; c < samples_.size(); ++c) {
    const CurveLayout& curve = layout_.curves[c];
    const Index edges = curve.hierarchy.size();
    const auto positions = samples_[c].positions.col(i).array();
    hessian.off_diagonal = float(-weights_.spacing / double(edges)) /
                           (positions.tail(edges) - positions.head(edges)).cast<float>().square();
    hessian.diagonal.setZero(edges + 1);
    at_marks(curve, hessian.diagonal) = scratch.marks.diagonal.segment(curve.first_mark, curve.mark_count());
    hessian.diagonal.head(edges) -= hessian.off_diagonal;
    hessian.diagonal.tail(edges) -= hessian.off_diagonal;
    if (weights_.curvature > 0) statistics().curves[c].curvature.add_hessian(samples_[c], i, hessian);
    if (weights_.elastic > 0) statistics().curves[c].elastic.add_hessian(samples_[c], i, hessian);
    if (is_guided(c)) statistics().curves[c].image.add_hessian(samples_[c], i, hessian);
    fold_onto_knots(curve, hessian, scratch.marks.low_rank, blocks[c], scratch.low_rank);
    blocks[c] *= 1 / float(count());
  }
}

}  // namespace mdlshape
