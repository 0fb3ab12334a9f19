#include "mdl/published.h"

#include "mdl/probe_search.h"
#include "support/knob.h"

namespace mdlshape {
namespace {

constexpr double kNodeTolerance = 0.05;
constexpr Index kMostStartsTried = 256;
constexpr int kMostFitPasses = 10;
#define kIterationsPerPass int(KNOB(piter, 10))
#define kPublishedTolerance KNOB(ptol, 1e-4)

Vector miss_of(const PublishedOptions& options, const Matrix& parameters) {
  return options.wanted -
         (options.mode == 3 ? Vector(parameters.col(0)) : Vector(parameters.rowwise().mean()));
}

void shift_parameters(const Hierarchy& hierarchy, const Vector& shift, Matrix& parameters) {
  parameters.colwise() += shift;
  for (Index i = 0; i < parameters.cols(); ++i) hierarchy.repair(parameters.col(i));
}

class PublishedSearch {
 public:
  PublishedSearch(const OutlineSet& outlines, const Hierarchy& hierarchy, const PublishedOptions& options)
      : hierarchy_(hierarchy), options_(options) {
    weights_.sigma_cut = options.sigma_cut;
    weights_.nodes = options.mode == 1 ? 0 : 1 / (kNodeTolerance * kNodeTolerance);
    for (Index i = 0; i < outlines.size(); ++i) outlines_.push_back(outlines[i]);
  }

  double value(const Matrix& parameters, const Vector& target, const Work& work) const {
    Matrix gradient;
    return cost(target, work).evaluate(knots_of(parameters), gradient);
  }

  double probe_pass(SearchState& state, const Work& work) const {
    ProbeSearch search(outlines_, hierarchy_, weights_.sigma_cut, weights_.nodes, state.target,
                       state.parameters);
    return search.pass(options_.mode == 1, state.steps, work);
  }

  double gradient_pass(SearchState& state, Stop& stop, const Work& work) const {
    Cost joint = cost(state.target, work);
    Matrix knots = knots_of(state.parameters), movable = Matrix::Ones(knots.rows(), knots.cols());
    if (options_.mode == 1) movable.col(0).setZero();
    GradientSearch search(joint, std::move(movable));
    stop = search.pass(knots, kIterationsPerPass, kPublishedTolerance);
    // The cost has a kink wherever a mark meets a vertex, so its gradient need not vanish at the minimum.
    if (search.first_value() - search.value() < KNOB(pgain, 0.02)) stop = Stop::kConverged;
    for (Index i = options_.mode == 1; i < knots.cols(); ++i) {
      hierarchy_.to_parameters(knots.col(i), state.parameters.col(i));
    }
    return search.value();
  }

  // Each new outline starts from whichever of the set's own knots suit it best.
  Matrix fit_each(const OutlineSet& outlines, const SearchState& state, const Work& work) const {
    const Matrix starts = knots_of(state.parameters);
    Matrix gradient, parameters(hierarchy_.node_count(), outlines.size());
    const Work steady = work.part(0, 0), alone;
    Cost joint = cost(state.target, steady);
    joint.evaluate(starts, gradient);
    work.for_blocks(outlines.size(), 8, [&](Index begin, Index end) {
      Cost single(joint.summary(), hierarchy_, 1, weights_, alone);
      GradientSearch search(single, Matrix::Ones(starts.rows(), 1));
      for (Index i = begin; i < end; ++i) {
        const Polyline outline = outlines[i];
        single.set_curve(outline);
        Vector costs(std::min(starts.cols(), kMostStartsTried));
        Matrix unused;
        for (Index k = 0; k < costs.size(); ++k) costs[k] = single.evaluate(starts.col(k), unused);
        Matrix knots = starts.col(std::min_element(costs.begin(), costs.end()) - costs.begin());
        search.run(knots, kMostFitPasses, kIterationsPerPass, kPublishedTolerance);
        hierarchy_.to_parameters(knots.col(0), parameters.col(i));
      }
    });
    return parameters;
  }

 private:
  Cost cost(const Vector& target, const Work& work) const {
    std::vector<const Curve*> curves;
    for (const Polyline& outline : outlines_) curves.push_back(&outline);
    return Cost(std::move(curves), hierarchy_, 1, weights_, target, work);
  }

  Matrix knots_of(const Matrix& parameters) const {
    Matrix knots(hierarchy_.knot_count(), parameters.cols());
    for (Index i = 0; i < knots.cols(); ++i) hierarchy_.to_knots(parameters.col(i), knots.col(i));
    return knots;
  }

  const Hierarchy& hierarchy_;
  const PublishedOptions& options_;
  Weights weights_;
  std::vector<Polyline> outlines_;
};

void check_run(const OutlineSet& outlines, const Hierarchy& hierarchy, const PublishedOptions& options,
               const SearchState& state) {
  const Index nodes = hierarchy.node_count();
  require(outlines.size() >= 2 && outlines.closed() == hierarchy.closed(),
          "a model needs at least two outlines");
  require(options.mode >= 1 && options.mode <= 4 && options.sigma_cut > 0,
          "the mode or sigma_cut is out of range");
  require(state.parameters.rows() == nodes && state.parameters.cols() == outlines.size() &&
              options.wanted.size() == nodes && state.target.size() == nodes &&
              (state.steps.size() == nodes || options.solver != Solver::kProbe),
          "there must be one parameter for each node of each outline");
  require(state.parameters.allFinite() && state.target.allFinite() && state.steps.allFinite() &&
              options.wanted.allFinite(),
          "node parameters must be finite");
}

}  // namespace

Run optimise(const OutlineSet& outlines, const Hierarchy& hierarchy, const PublishedOptions& options,
             SearchState state, int passes, const Work& work) {
  if (state.target.size() == 0) state.target = options.wanted;
  if (state.steps.size() == 0) state.steps.setConstant(hierarchy.node_count(), ProbeSearch::kFirstStep);
  check_run(outlines, hierarchy, options, state);
  const PublishedSearch search(outlines, hierarchy, options);
  const bool probes = options.solver == Solver::kProbe;

  Run run;
  run.costs.push_back(search.value(state.parameters, state.target, work.part(0, 0)));
  run.parameters.push_back(state.parameters);
  for (int pass = 0; pass < passes && run.stop == Stop::kPasses; ++pass) {
    const double from = double(pass) / passes, to = double(pass + 1) / passes;
    if (options.mode > 2) {
      const Vector miss = miss_of(options, state.parameters);
      state.target += miss;
      shift_parameters(hierarchy, miss, state.parameters);
    }
    double cost = probes ? search.probe_pass(state, work.part(from, to))
                         : search.gradient_pass(state, run.stop, work.part(from, from));
    Matrix result = state.parameters;
    if (options.mode > 2 && !probes) {
      if (miss_of(options, result).cwiseAbs().maxCoeff() > 1e-4) run.stop = Stop::kPasses;
      // The result gets the shift that the next pass would begin with: again where free ends cannot follow
      // it.
      for (int i = 0; i < 100 && miss_of(options, result).norm() > 1e-12; ++i) {
        shift_parameters(hierarchy, miss_of(options, result), result);
      }
      cost = search.value(result, state.target, work.part(to, to));
    }
    run.costs.push_back(cost);
    run.parameters.push_back(std::move(result));
  }
  run.state = std::move(state);
  return run;
}

Matrix fit_published(const OutlineSet& outlines, const OutlineSet& learned_from, const Hierarchy& hierarchy,
                     const PublishedOptions& options, const SearchState& state, const Work& work) {
  check_run(learned_from, hierarchy, options, state);
  return PublishedSearch(learned_from, hierarchy, options).fit_each(outlines, state, work);
}

}  // namespace mdlshape
