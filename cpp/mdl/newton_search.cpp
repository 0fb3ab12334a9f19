#include "mdl/newton_search.h"

#include "mdl/bounds.h"

namespace mdlshape {
namespace {

// Steps that share one Hessian. With only one, the error against landmarks is up to 3% higher.
constexpr int kStepsPerPass = 2;
// The share of Newton's step that is taken. Half of it does not converge in time, and leaves 4% more error.
constexpr double kRate = 0.8;
// It speeds up the slow slide along smooth stretches. Twice as much overshoots, and leaves 19% more error.
constexpr double kMomentum = 0.4;
// Of a curve's length: about one arc, beyond which the Hessian is that of another place.
constexpr double kLongestMove = 0.03;
// Of a curve's length. Moves this short change sign by rounding, and are not taken for overshooting.
constexpr double kNegligibleMove = 1e-4;
// Of an arc. It is under 1, so that one step cannot take a knot past its neighbour.
constexpr double kMostShrinking = 0.7;

// Real sets converge in about five passes. On exact polygons the cost creeps down for dozens more, while the
// marks move by a hundred-thousandth of the length. So after this many, the tolerance doubles with each pass.
constexpr int kPatientPasses = 8;

// Shortens a curve's move, smoothly, where it would take a knot far or shrink an arc by much.
void restrain(const Hierarchy& hierarchy, VectorView knots, VectorRef move) {
  double excess = move.cwiseAbs().maxCoeff() / kLongestMove;
  for (Index k = 0; k < hierarchy.arc_count(); ++k) {
    const double arc = hierarchy.position_at(knots, k + 1) - knots[k];
    excess = std::max(excess, (move[k] - move[hierarchy.knot_at(k + 1)]) / (kMostShrinking * arc));
  }
  move *= 1 / std::sqrt(1 + excess * excess);
}

}  // namespace

NewtonSearch::NewtonSearch(Cost& cost, Matrix movable)
    : cost_(cost), movable_(without_fixed_ends(cost.layout(), std::move(movable))) {}

SearchSummary NewtonSearch::run(Matrix& knots, int most_passes, double tolerance,
                                const std::function<void()>& after_pass) {
  tolerance *= double(cost_.layout().curves.size());
  move_.setZero(knots.rows(), knots.cols());
  rates_.setConstant(knots.rows(), knots.cols(), kRate);
  SearchSummary summary{{cost_.evaluate(knots, gradient_)}};
  double pace = 1;
  for (int pass = 0; pass < most_passes && summary.stop == Stop::kPasses; ++pass) {
    if (pass >= kPatientPasses) tolerance *= 2;
    free_ = free_knots(cost_.layout(), movable_, knots, gradient_);
    preconditioner_.build(cost_, knots, free_);
    summary.costs.push_back(summary.costs.back());
    for (int step = 0; step < kStepsPerPass && summary.stop == Stop::kPasses; ++step) {
      step_ = gradient_.cwiseProduct(free_);
      preconditioner_.apply(cost_, step_);
      const double promised = (gradient_.array() * rates_.array() * step_.array()).sum();
      pace -= std::max(2 * (1 - promised / tolerance), 0.0);
      if (!step_.allFinite()) summary.stop = Stop::kNoDescent;
      if (pace <= 0) summary.stop = Stop::kConverged;
      if (summary.stop != Stop::kPasses) break;
      take_step(knots, pace);
      summary.costs.back() = cost_.evaluate(knots, gradient_);
    }
    if (after_pass) after_pass();
  }
  return summary;
}

void NewtonSearch::take_step(Matrix& knots, double pace) {
  // A knot that is sent back the way that it came overshot, and takes shorter steps from then on.
  const auto step = step_.array(), last = move_.array();
  rates_.array() /=
      1 + (step * last / (step.square() + last.square() + kNegligibleMove * kNegligibleMove)).max(0.0);
  move_ = pace * (kMomentum * move_ - rates_.cwiseProduct(step_)).cwiseProduct(free_);
  for (Index i = 0; i < knots.cols(); ++i) {
    for (const CurveLayout& curve : cost_.layout().curves)
      restrain(curve.hierarchy, curve.rows_of(knots.col(i)), curve.rows_of(move_.col(i)));
    knots.col(i) += move_.col(i);
    keep_in_order(cost_.layout(), movable_.col(i), knots.col(i));
  }
}

}  // namespace mdlshape
