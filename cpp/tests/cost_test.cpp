#include "mdl/cost.h"

#include <catch2/catch.hpp>

#include "geometry/smooth_curve.h"
#include "mdl/gradient_search.h"
#include "tests/outlines.h"

using namespace mdlshape;
using Catch::WithinAbs;

namespace {

// Specimens of these curves, each turned and set beside the last, and of some loose points. At a stride of 1
// they are single outlines as given.
struct Problem {
  Layout layout;
  std::vector<Polyline> polylines;
  std::vector<SmoothCurve> smooth;
  std::vector<Profile> profiles;
  Matrix knots;
  Work work;

  static Layout layout_of(const std::vector<Ends>& parts, Index stride) {
    std::vector<CurveLayout> curves;
    for (Ends ends : parts) curves.push_back({{ends, 16, Hierarchy::even_nodes(ends, 16, 4)}, stride});
    for (CurveLayout& curve : curves) curve.profile_columns = kProfileBands;
    return {curves, parts.size() > 1 ? 3 : 0};
  }

  Problem(const std::vector<Ends>& parts, Index count, Index stride = 2)
      : layout(layout_of(parts, stride)), knots(layout.knot_count, count) {
    for (Index i = 0; i < count; ++i) {
      for (const CurveLayout& curve : layout.curves) {
        const bool closed = curve.hierarchy.closed();
        const Index blob = Index(polylines.size());
        polylines.push_back(test::Blobs(blob + 1, closed ? 1 : 0.8).set(closed)[blob]);
        smooth.emplace_back(polylines.back(), 0, false);
        const auto ripples = [&](Index k, Index band) {
          return float(std::sin(2 * kPi * double(k * (band + 1)) / kProfileSteps +
                                0.3 * std::sin(double(blob + band))));
        };
        profiles.emplace_back(OutlineProfile::NullaryExpr(kProfileSteps + 1, kProfileBands, ripples), 0,
                              smooth.back(), 64);
        for (Index k = 0; k < curve.hierarchy.knot_count(); ++k)
          knots(curve.first_knot + k, i) =
              0.03 + 0.235 * double(k) + 0.02 * std::sin(double(3 * k + 7 * blob));
      }
    }
  }

  Configuration specimen(size_t i, bool smoothed) const {
    if (!smoothed) return {{}, {}, &polylines[i]};
    Configuration result;
    for (size_t c = 0, at = i * layout.curves.size(); c < layout.curves.size(); ++c, ++at) {
      result.curves.push_back(
          {&smooth[at], {std::polar(1 + 0.3 * double(c), double(c)), 0.4 * double(c)}, &profiles[at]});
    }
    if (layout.curves.size() > 1)
      result.points = Eigen::Array3cd({0, 0.3}, {0.5, 0.01 * double(i)}, {-0.2, 0});
    return result;
  }

  Cost cost(const Weights& weights) const {
    std::vector<Configuration> specimens;
    for (Index i = 0; i < knots.cols(); ++i)
      specimens.push_back(specimen(size_t(i), layout.curves[0].stride > 1));
    std::vector<Vector> targets;
    for (const CurveLayout& curve : layout.curves)
      targets.push_back(curve.hierarchy.even_parameters(0.04, 0.04));
    return {specimens, layout, weights, targets, work};
  }
};

const std::vector<Ends> kAllKinds{Ends::kClosed, Ends::kFixed, Ends::kFree};

const Weights kPublished{0.003, 400}, kWhole{0.003, 400, 100, 70, 60, 90}, kImagesAlone{100, 0, 0, 0, 0, 90};

// The largest miss against central differences, over the largest slope. `spoil` scales the gradient. The line
// is fitted through several steps, since the local terms are rounded to single precision.
double gradient_error(Cost& cost, const Matrix& knots, double spoil = 1, double step = 3e-5) {
  Matrix gradient, unused;
  cost.evaluate(knots, gradient);
  double worst = 0;
  for (Index i = 0; i < std::min<Index>(knots.size(), 15); ++i) {
    double moment = 0, squares = 0;
    for (int k = -10; k <= 10; ++k) {
      Matrix moved = knots;
      moved(i) += k * step;
      moment += k * cost.evaluate(moved, unused);
      squares += k * k * step;
    }
    worst = std::max(worst, std::abs(moment / squares - spoil * gradient(i)));
  }
  return worst / gradient.cwiseAbs().maxCoeff();
}

}  // namespace

TEST_CASE("the gradient matches finite differences", "[cost]") {
  for (const auto& ends : {{Ends::kClosed}, {Ends::kFixed}, {Ends::kFree}, kAllKinds}) {
    for (Index count : {5, 40}) {
      Problem problem(ends, count);
      for (const Weights& weights : {kPublished, kWhole, kImagesAlone}) {
        Cost cost = problem.cost(weights);
        CHECK_THAT(gradient_error(cost, problem.knots), WithinAbs(0, 5e-3));
      }
      if (ends.size() > 1) continue;
      Cost published = (problem = Problem(ends, count, 1)).cost(kPublished);
      CHECK_THAT(gradient_error(published, problem.knots, 1, 1e-7), WithinAbs(0, 1e-4));
    }
  }
}

TEST_CASE("the gradient check can fail", "[cost]") {
  const Problem problem({Ends::kClosed}, 3);
  for (const Weights& weights : {kWhole, kImagesAlone}) {
    Cost cost = problem.cost(weights);
    CHECK(gradient_error(cost, problem.knots, 1.02) > 1e-2);
  }
}

TEST_CASE("an outline fitted alone has its own exact gradient", "[cost]") {
  const Problem problem({Ends::kFree}, 6);
  Cost joint = problem.cost(kWhole);
  Matrix gradient, own;
  joint.evaluate(problem.knots, gradient);
  Cost alone(joint.statistics(), problem.layout, kWhole, problem.work);
  alone.set_specimen(problem.specimen(2, true));
  alone.evaluate(problem.knots.col(2), own);
  CHECK_THAT((own - 6 * gradient.col(2)).norm() / own.norm(), WithinAbs(0, 1e-4));
  // Far from the model, where the shape term is a logarithm and one arc is too wide.
  CHECK_THAT(gradient_error(alone, (Matrix(5, 1) << 0.02, 0.1, 0.2, 0.85, 0.95).finished()),
             WithinAbs(0, 3e-3));
}

TEST_CASE("an arc of over twice its share is charged for", "[cost]") {
  const Problem problem({Ends::kFree}, 6);
  Cost joint = problem.cost(kWhole);
  Matrix gradient;
  joint.evaluate(problem.knots, gradient);
  const auto cost_with = [&](double spacing) {
    Weights weights = kWhole;
    weights.spacing = spacing;
    Cost alone(joint.statistics(), problem.layout, weights, problem.work);
    alone.set_specimen(problem.specimen(2, true));
    return alone.evaluate((Matrix(5, 1) << 0.1, 0.15, 0.2, 0.8, 0.9).finished(), gradient);
  };
  // The arcs have 1/4, 1/4, 3 and 1/2 of an even share.
  CHECK_THAT(cost_with(4) - cost_with(0), WithinAbs(10 - std::log(3.0 / 32), 1e-6));
}

TEST_CASE("the search converges and leaves held knots alone", "[cost]") {
  const Problem problem(kAllKinds, 12);
  Weights weights = kWhole;
  weights.image = 0;  // whose ripples make it take many more steps
  Cost cost = problem.cost(weights);
  Matrix knots = problem.knots, movable = Matrix::Ones(knots.rows(), 12), gradient;
  movable(1, 3) = 0;
  movable.row(4).setZero();  // the fixed ends
  movable.row(8).setZero();
  movable.row(9).setZero();  // and the free ones, which come to rest against the ends of their curve
  movable.row(13).setZero();
  const double before = cost.evaluate(knots, gradient), slope_before = gradient.norm();
  GradientSearch(cost, movable).run(knots, 20, 10, 1e-8);
  CHECK(cost.evaluate(knots, gradient) < before - 50);
  CHECK(gradient.cwiseProduct(movable).norm() < 1e-2 * slope_before);
  CHECK(knots(1, 3) == problem.knots(1, 3));
}
