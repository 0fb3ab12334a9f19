#include "mdl/cost.h"

#include "geometry/smooth_curve.h"
#include "mdl/gradient_search.h"
#include "tests/check.h"
#include "tests/outlines.h"

using namespace mdlshape;

namespace {

struct Problem {
  Hierarchy hierarchy;
  std::vector<Polyline> polylines;
  std::vector<SmoothCurve> smooth;
  Matrix knots;
  Work work;

  Problem(Ends ends, Index count)
      : hierarchy(ends, 16, Hierarchy::even_nodes(ends, 16, 4)), knots(hierarchy.knot_count(), count) {
    const test::Blobs blobs(count, hierarchy.closed() ? 1 : 0.8);
    for (Index i = 0; i < count; ++i) {
      polylines.push_back(blobs.set(hierarchy.closed())[i]);
      smooth.emplace_back(polylines.back(), 0, false);
      for (Index k = 0; k < knots.rows(); ++k)
        knots(k, i) = 0.03 + 0.235 * double(k) + 0.02 * std::sin(double(3 * k + 7 * i));
    }
  }

  Cost cost(const Weights& weights) const {
    std::vector<const Curve*> curves;
    for (size_t i = 0; i < smooth.size(); ++i)
      curves.push_back(weights.elastic > 0 ? static_cast<const Curve*>(&smooth[i]) : &polylines[i]);
    return {curves, hierarchy, weights.elastic > 0 ? 2 : 1, weights, hierarchy.even_parameters(0.04, 0.04),
            work};
  }
};

const Weights kPublished{0.003, 400}, kWhole{0.003, 400, 100, 70, 60};

// The largest miss against central differences, over the largest slope. `spoil` scales the gradient.
double gradient_error(Cost& cost, const Matrix& knots, double spoil = 1) {
  Matrix gradient, unused;
  cost.evaluate(knots, gradient);
  double worst = 0;
  for (Index i = 0; i < std::min<Index>(knots.size(), 15); ++i) {
    Matrix above = knots, below = knots;
    above(i) += 1e-6;
    below(i) -= 1e-6;
    const double slope = (cost.evaluate(above, unused) - cost.evaluate(below, unused)) / 2e-6;
    worst = std::max(worst, std::abs(slope - spoil * gradient(i)));
  }
  return worst / gradient.cwiseAbs().maxCoeff();
}

}  // namespace

TEST(the_gradient_matches_finite_differences) {
  for (Ends ends : {Ends::kClosed, Ends::kFixed, Ends::kFree}) {
    for (Index count : {5, 40}) {
      const Problem problem(ends, count);
      for (const Weights& weights : {kPublished, kWhole}) {
        Cost cost = problem.cost(weights);
        CHECK_NEAR(gradient_error(cost, problem.knots), 0, 1e-4);
      }
    }
  }
}

TEST(the_gradient_check_can_fail) {
  const Problem problem(Ends::kClosed, 3);
  Cost cost = problem.cost(kWhole);
  CHECK(gradient_error(cost, problem.knots, 1.01) > 1e-3);
}

TEST(an_outline_fitted_alone_has_its_own_exact_gradient) {
  const Problem problem(Ends::kFree, 6);
  Cost joint = problem.cost(kWhole);
  Matrix gradient, own;
  joint.evaluate(problem.knots, gradient);
  Cost alone(joint.summary(), problem.hierarchy, 2, kWhole, problem.work);
  alone.set_curve(problem.smooth[2]);
  alone.evaluate(problem.knots.col(2), own);
  CHECK_NEAR((own - 6 * gradient.col(2)).norm() / own.norm(), 0, 1e-12);
  // Far from the model, where the shape term is a logarithm and one arc is too wide.
  CHECK_NEAR(gradient_error(alone, (Matrix(5, 1) << 0.02, 0.1, 0.2, 0.85, 0.95).finished()), 0, 1e-5);
}

TEST(the_search_converges_and_leaves_held_knots_alone) {
  const Problem problem(Ends::kClosed, 12);
  Cost cost = problem.cost(kWhole);
  Matrix knots = problem.knots, movable = Matrix::Ones(knots.rows(), 12), gradient;
  movable(1, 3) = 0;
  const double before = cost.evaluate(knots, gradient), slope_before = gradient.norm();
  GradientSearch(cost, movable).run(knots, 20, 10, 1e-8);
  CHECK(cost.evaluate(knots, gradient) < before - 50);
  CHECK(gradient.cwiseProduct(movable).norm() < 1e-3 * slope_before);
  CHECK(knots(1, 3) == problem.knots(1, 3));
}
