// The one cost that every search minimises, as a function of the knots of a set of outlines:
//
//   description length + node cost + curvature term + elastic term + spacing term
//
// The published cost has only the first two. With r the length of an arc between knots over its even share,
// the spacing term is weight * the mean of (-ln r + 10 max(r - 2, 0)^2): marks neither pile up nor leave
// gaps.
#pragma once

#include "mdl/curvature_term.h"
#include "mdl/elastic_term.h"
#include "mdl/hierarchy.h"
#include "mdl/shape_term.h"

namespace mdlshape {

struct Weights {
  double sigma_cut = 0;
  double nodes = 0;  // of the squared distance from the mean parameters to their target
  double curvature = 0, elastic = 0, spacing = 0;
};

// All that a set's cost needs to know of the set, and all that is needed to fit another outline to it.
struct Summary {
  ShapeTerm shape;
  CurvatureTerm curvature;
  ElasticTerm elastic;
  Vector node_pull;  // the node cost's gradient by the mean parameters
};

inline double node_cost(double weight, const Vector& mean_parameters, const Vector& target) {
  return weight * (mean_parameters - target).squaredNorm();
}

class Cost {
 public:
  // The joint cost of the curves, which must outlive it, as must `work`. Curves are sampled at the marks of
  // the hierarchy, and every `stride`-th of those enters the description length.
  Cost(std::vector<const Curve*> curves, Hierarchy hierarchy, Index stride, const Weights& weights,
       Vector target, const Work& work);

  // The cost of one curve, to be named by set_curve, given a summary that stays as it is.
  Cost(const Summary& summary, Hierarchy hierarchy, Index stride, const Weights& weights, const Work& work);

  void set_curve(const Curve& curve) { curves_[0] = &curve; }

  // Both are (knots, outlines). The knots of each outline must rise.
  double evaluate(const Matrix& knots, Matrix& gradient);

  struct Scratch {
    Vector by_positions;
    Matrix shape, elastic, soft;
    Stiffness stiffness;
  };

  // The Gauss-Newton second derivative by outline i's knots, where last evaluated, without the node cost.
  void stiffness(Index i, Matrix& block, Scratch& scratch) const;

  // What each outline would cost with the summary held still, where last evaluated.
  const Vector& costs_alone() const { return costs_alone_; }

  Index count() const { return samples_.count(); }
  const Hierarchy& hierarchy() const { return hierarchy_; }
  const Work& work() const { return work_; }
  const Summary& summary() const { return given_ ? *given_ : learned_; }
  double node_weight() const { return given_ ? 0 : weights_.nodes; }

 private:
  void sample(VectorView knots, Index i);
  double learn(const Matrix& knots);
  double pull(VectorView knots, Index i, VectorRef gradient, Scratch& scratch);
  double pull_spacing(VectorView knots, VectorRef gradient) const;

  std::vector<const Curve*> curves_;
  Hierarchy hierarchy_;
  Weights weights_;
  Vector target_;
  const Work& work_;
  const Summary* given_ = nullptr;
  Summary learned_;
  Samples samples_;
  Spectrum spectrum_;
  Vector spacing_costs_, costs_alone_;
  std::vector<Scratch> scratch_;
};

}  // namespace mdlshape
