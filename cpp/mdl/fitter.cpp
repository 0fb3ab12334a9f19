#include "mdl/fitter.h"

#include "mdl/gradient_search.h"
#include "mdl/landmarks.h"

namespace mdlshape {
namespace {

constexpr int kFitPasses = 6, kFitIterations = 10;
constexpr double kFitTolerance = 0.1;
constexpr double kMatchWeight = 10;  // what a margin of 1 is worth, in costs of a usual outline

// An outline that ends short of the template has its last knots squeezed, and no two share a place.
Vector kept_on_outline(Vector knots, Ends ends) {
  if (ends == Ends::kClosed) return knots;
  const Eigen::ArrayXd room = Eigen::ArrayXd::LinSpaced(knots.size(), 0, 0.02);
  knots = knots.array().max(room).min(0.98 + room);
  if (ends == Ends::kFixed) std::tie(knots[0], knots[knots.size() - 1]) = std::pair(0, 1);
  return knots;
}

}  // namespace

Vector knots_along(const Vector& path, const Vector& places, Ends ends) {
  const auto along = [&](double place) { return follow(path, place, ends == Ends::kClosed); };
  return kept_on_outline(places.unaryExpr(along), ends);
}

Fitter::Fitter(const Guide& guide)
    : guide_(guide),
      cost_(guide.summary, guide.hierarchy(), Guide::kStride, guide.weights, alone_),
      rough_cost_(guide.summary, guide.hierarchy(), Guide::kStride, guide.rough_weights(), alone_) {}

Fit Fitter::fit(Subject& subject, const Candidates& candidates) {
  std::vector<Vector> borrowed;
  for (const Start& start : candidates) {
    const Examples::Nearest nearest = guide_.examples.nearest(subject, start, guide_.starts.pattern);
    borrowed.push_back(kept_on_outline(nearest.knots, guide_.rules.ends));
    if (nearest.same && !subject.has_landmarks()) return {borrowed.size() - 1, borrowed.back()};
  }
  const Weights& weights = guide_.weights;
  const double usual_cost = weights.curvature + weights.elastic + double(guide_.summary.shape.soft.rows());
  Fit best{0, borrowed[0], subject.has_landmarks()};
  double lowest = INFINITY;
  for (size_t c = 0; c < candidates.size(); ++c) {
    const double margin = margin_over(candidates[0], candidates[c]);
    if (margin > kContestedMargin && !best.disordered) continue;
    Matrix knots;
    const double cost =
        fit_from(subject, candidates[c], borrowed[c], knots) + kMatchWeight * margin * usual_cost;
    if (cost < lowest) std::tie(lowest, best) = std::pair(cost, Fit{c, knots});
  }
  return best;
}

double Fitter::fit_from(Subject& subject, const Start& start, const Vector& borrowed, Matrix& knots) {
  const SmoothCurve& curve = subject.curve(start.way);
  Matrix movable = Matrix::Ones(borrowed.size(), 1), gradient;
  cost_.set_curve(curve);
  double lowest = INFINITY;
  for (Matrix first : {knots_along(start.path, guide_.places, guide_.rules.ends), borrowed}) {
    if (!pin_landmarks(curve, subject.landmarks(), guide_.landmark_knots, first.col(0), movable.col(0)))
      continue;
    const double value = cost_.evaluate(first, gradient);
    if (value < lowest) std::tie(lowest, knots) = std::pair(value, first);
  }
  if (lowest == INFINITY) return lowest;

  Matrix other = knots;
  GradientSearch search(cost_, movable);
  search.run(knots, kFitPasses, kFitIterations, kFitTolerance);
  const double direct = search.value();
  if (direct <= guide_.highest_cost + 1) return direct;

  // It fits worse than any example did, so it may have missed a corner.
  rough_cost_.set_curve(curve);
  GradientSearch(rough_cost_, movable).run(other, 2, kFitIterations, kFitTolerance);
  search.run(other, kFitPasses, kFitIterations, kFitTolerance);
  if (search.value() < direct) knots = other;
  return std::min(search.value(), direct);
}

}  // namespace mdlshape
