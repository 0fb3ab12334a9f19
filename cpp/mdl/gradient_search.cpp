#include "mdl/gradient_search.h"

#include <algorithm>

#include "mdl/bounds.h"

namespace mdlshape {
namespace {

// Of any knot, as a share of the length. A longer first trial would leave the basin of its corner.
constexpr double kLongestStep = 0.05;
// Likewise for the last step, whose cost is not checked, and which therefore must not be able to do harm.
constexpr double kLongestUntried = 0.005;
// By then the step is a few hundred times shorter, and the direction is taken to be of no use.
constexpr int kMostBacktracks = 8;

double dot(const Matrix& a, const Matrix& b) { return a.cwiseProduct(b).sum(); }

}  // namespace

GradientSearch::GradientSearch(Cost& cost, Matrix movable)
    : cost_(cost), movable_(without_fixed_ends(cost.layout(), std::move(movable))) {}

double GradientSearch::evaluate(const Matrix& knots) {
  if (evaluated_.size() == 0 || knots != evaluated_) value_ = cost_.evaluate(knots, gradient_);
  evaluated_ = knots;
  return value_;
}

Stop GradientSearch::pass(Matrix& knots, int iterations, double tolerance) {
  first_value_ = evaluate(knots);
  free_ = free_knots(cost_.layout(), movable_, knots, gradient_);
  preconditioner_.build(cost_, knots, free_);
  moves_.resize(iterations);
  changes_.resize(iterations);
  curvatures_.clear();
  for (int iteration = 0; iteration < iterations; ++iteration) {
    find_direction();
    if (-dot(gradient_, direction_) / 2 < tolerance) return Stop::kConverged;
    if (!take_step(knots)) {
      cost_.evaluate(knots, gradient_);
      return iteration == 0 ? Stop::kNoDescent : Stop::kPasses;
    }
    free_ = free_knots(cost_.layout(), movable_, knots, gradient_);
  }
  return Stop::kPasses;
}

Stop GradientSearch::run(Matrix& knots, int passes, int iterations, double tolerance) {
  Stop stop = Stop::kPasses;
  for (int made = 0; made < passes && stop == Stop::kPasses; ++made)
    stop = pass(knots, iterations, tolerance);
  return stop;
}

void GradientSearch::take_last_step(Matrix& knots) {
  set_trial(knots, std::min(1.0, kLongestUntried / direction_.cwiseAbs().maxCoeff()));
  if (trial_.allFinite()) knots = trial_;
}

void GradientSearch::find_direction() {
  const size_t pairs = curvatures_.size();
  shares_.resize(pairs);
  direction_ = -gradient_.cwiseProduct(free_);
  for (size_t k = pairs; k-- > 0;) {
    shares_[k] = dot(moves_[k], direction_) / curvatures_[k];
    direction_ -= shares_[k] * changes_[k];
  }
  preconditioner_.apply(cost_, direction_);
  for (size_t k = 0; k < pairs; ++k) {
    direction_ += (shares_[k] - dot(changes_[k], direction_) / curvatures_[k]) * moves_[k];
  }
  direction_.array() *= free_.array();
}

// Each specimen's step is capped by itself, so that a wild one does not hold back a large set. Returns the
// greatest length that was allowed.
double GradientSearch::set_trial(const Matrix& knots, double length) {
  trial_.resizeLike(knots);
  double longest = 0;
  for (Index i = 0; i < knots.cols(); ++i) {
    const double allowed =
        std::min(length, kLongestStep / (direction_.col(i).cwiseAbs().maxCoeff() + 1e-300));
    longest = std::max(longest, allowed);
    trial_.col(i) = knots.col(i) + allowed * direction_.col(i);
    keep_in_order(cost_.layout(), movable_.col(i), trial_.col(i));
  }
  return longest;
}

bool GradientSearch::take_step(Matrix& knots) {
  Matrix &move = moves_[curvatures_.size()], &change = changes_[curvatures_.size()];
  double length = 1;
  for (int attempt = 0; attempt < kMostBacktracks; ++attempt) {
    const double longest = set_trial(knots, length);
    if (!trial_.allFinite()) return false;
    move = trial_ - knots;
    const double promised = dot(gradient_, move), value = cost_.evaluate(trial_, trial_gradient_);
    if (value < value_ + 1e-4 * std::min(promised, 0.0)) {
      change = (trial_gradient_ - gradient_).cwiseProduct(free_);
      if (const double curvature = dot(move, change); curvature > -0.01 * promised && curvature > 0) {
        curvatures_.push_back(curvature);
      }
      evaluated_ = knots = trial_;
      gradient_.swap(trial_gradient_);
      value_ = value;
      return true;
    }
    // To the lowest point of the parabola through what is known.
    length = longest * std::clamp(-promised / (2 * (value - value_ - promised) + 1e-300), 0.1, 0.5);
  }
  return false;
}

}  // namespace mdlshape
