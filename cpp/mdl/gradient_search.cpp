#include "mdl/gradient_search.h"

#include <algorithm>

namespace mdlshape {
namespace {

constexpr double kLongestStep = 0.05;   // of any knot, as a fraction of the outline
constexpr double kClosestKnots = 0.02;  // as a fraction of their even distance
constexpr double kAtEnd = 3e-4;         // an end this near its bound would cut any step short
constexpr int kMostBacktracks = 8;

double dot(const Matrix& a, const Matrix& b) { return a.cwiseProduct(b).sum(); }

void keep_in_order(const Hierarchy& hierarchy, VectorView movable, VectorRef knots) {
  const Index arcs = hierarchy.arc_count();
  const double per_mark = kClosestKnots / double(hierarchy.size());
  const auto gap = [&](Index k) {
    return per_mark * double(hierarchy.mark_at(k + 1) - hierarchy.mark_at(k));
  };
  const auto raise = [&](Index k, double low) { knots[k] += movable[k] * std::max(low - knots[k], 0.0); };
  const auto lower = [&](Index k, double high) { knots[k] -= movable[k] * std::max(knots[k] - high, 0.0); };
  if (!hierarchy.closed()) raise(0, 0);
  for (Index k = 1; k < knots.size(); ++k) {
    if (knots[k] < knots[k - 1] + gap(k - 1)) raise(k, knots[k - 1] + gap(k - 1));
  }
  lower(knots.size() - 1, hierarchy.closed() ? knots[0] + 1 - gap(arcs - 1) : 1);
  for (Index k = knots.size() - 2; k >= 0; --k) {
    if (knots[k] > knots[k + 1] - gap(k)) lower(k, knots[k + 1] - gap(k));
  }
}

}  // namespace

GradientSearch::GradientSearch(Cost& cost, Matrix movable) : cost_(cost), movable_(std::move(movable)) {
  for (const CurveLayout& curve : cost.layout().curves) {
    if (curve.hierarchy.ends() != Ends::kFixed) continue;
    curve.rows_of(movable_).topRows(1).setZero();
    curve.rows_of(movable_).bottomRows(1).setZero();
  }
}

Stop GradientSearch::pass(Matrix& knots, int iterations, double tolerance) {
  first_value_ = value_ = cost_.evaluate(knots, gradient_);
  find_free_knots(knots);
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
    find_free_knots(knots);
  }
  return Stop::kPasses;
}

void GradientSearch::run(Matrix& knots, int passes, int iterations, double tolerance) {
  for (int made = 0; made < passes && pass(knots, iterations, tolerance) == Stop::kPasses;) ++made;
}

void GradientSearch::find_free_knots(const Matrix& knots) {
  free_ = movable_;
  for (const CurveLayout& curve : cost_.layout().curves) {
    const Index first = curve.first_knot, last = first + curve.hierarchy.knot_count() - 1;
    for (Index i = 0; curve.hierarchy.ends() == Ends::kFree && i < knots.cols(); ++i) {
      if (knots(first, i) < kAtEnd && gradient_(first, i) > 0) free_(first, i) = 0;
      if (knots(last, i) > 1 - kAtEnd && gradient_(last, i) < 0) free_(last, i) = 0;
    }
  }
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

bool GradientSearch::take_step(Matrix& knots) {
  Matrix &move = moves_[curvatures_.size()], &change = changes_[curvatures_.size()];
  trial_.resizeLike(knots);
  double length = 1;
  for (int attempt = 0; attempt < kMostBacktracks; ++attempt) {
    // Each specimen's step is capped by itself, so that a wild one does not hold back a large set.
    double longest = 0;
    for (Index i = 0; i < knots.cols(); ++i) {
      const double allowed =
          std::min(length, kLongestStep / (direction_.col(i).cwiseAbs().maxCoeff() + 1e-300));
      longest = std::max(longest, allowed);
      trial_.col(i) = knots.col(i) + allowed * direction_.col(i);
      for (const CurveLayout& curve : cost_.layout().curves)
        keep_in_order(curve.hierarchy, curve.rows_of(movable_.col(i)), curve.rows_of(trial_.col(i)));
    }
    if (!trial_.allFinite()) return false;
    move = trial_ - knots;
    const double promised = dot(gradient_, move), value = cost_.evaluate(trial_, trial_gradient_);
    if (value < value_ + 1e-4 * std::min(promised, 0.0)) {
      change = (trial_gradient_ - gradient_).cwiseProduct(free_);
      if (const double curvature = dot(move, change); curvature > -0.01 * promised && curvature > 0) {
        curvatures_.push_back(curvature);
      }
      knots.swap(trial_);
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
