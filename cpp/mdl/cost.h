// The objective function of the search for corresponding marks. Its variables are the knots: positions along
// each curve of each specimen, between which the marks are evenly spaced. It is
//
//   the description length of all marks + for each curve (node cost + curvature + elastic + image + spacing)
//
// The published cost has only the first two. With r the length of an arc between knots over its even share,
// the spacing term is weight * the mean of (-ln r + 10 max(r - 2, 0)^2): marks neither pile up nor leave
// gaps.
#pragma once

#include <algorithm>

#include "mdl/elastic_term.h"
#include "mdl/feature_term.h"
#include "mdl/layout.h"
#include "mdl/shape_term.h"

namespace mdlshape {

struct Weights {
  double sigma_cut = 0;
  double nodes = 0;  // of the squared distance from the mean parameters to their target
  double curvature = 0, elastic = 0, spacing = 0, image = 0;
};

struct CurveStatistics {
  CurvatureTerm curvature;
  ElasticTerm elastic;
  Vector node_gradient;  // of the node cost, by the mean parameters
  ImageTerm image;
};

// All that a set's cost needs to know of the set, and all that is needed to fit another specimen to it.
struct Statistics {
  ShapeTerm shape;
  std::vector<CurveStatistics> curves;

  // Refuses statistics that are not of this layout, as from a damaged file.
  void check(const Layout& layout, const Weights& weights) const;
};

inline double node_cost(double weight, const Vector& mean_parameters, const Vector& target) {
  return weight * (mean_parameters - target).squaredNorm();
}

class Cost {
 public:
  // The joint cost of a set. `targets` has the mean node parameters of each curve. `work` must outlive it.
  Cost(std::vector<Configuration> specimens, Layout layout, const Weights& weights,
       std::vector<Vector> targets, const Work& work);

  // The cost of one specimen, to be named by set_specimen, given statistics that stay as they are.
  Cost(const Statistics& statistics, Layout layout, const Weights& weights, const Work& work);

  void set_specimen(Configuration specimen) { specimens_[0] = std::move(specimen); }

  // Both are (knots, specimens). The knots of each curve must rise.
  double evaluate(const Matrix& knots, Matrix& gradient);

  // The description length alone.
  double shape_length(const Matrix& knots);

  struct Scratch {
    Vector by_marks, parameters;
    Eigen::VectorXf by_positions;
    Matrix shape;
    Eigen::MatrixXf low_rank;
    MarkHessian marks;
    CurveHessian curve;
  };

  // The Gauss-Newton Hessian by specimen i's knots, where last evaluated, without the node cost. There is a
  // block for each curve and none between curves, which keeps it linear in their number. Rows of zeros fill
  // the last packet of each.
  void hessian(Index i, Eigen::MatrixXf* blocks, Scratch& scratch) const;

  // What each specimen would cost with the statistics held still, where last evaluated.
  const Vector& costs_alone() const { return costs_alone_; }

  Index count() const { return Index(specimens_.size()); }
  Index specimens_per_block() const {
    return kCurvesPerBlock / std::clamp<Index>(Index(samples_.size()), 1, 16);
  }
  const Layout& layout() const { return layout_; }
  const Work& work() const { return work_; }
  const Statistics& statistics() const { return given_ ? *given_ : fitted_; }
  double node_weight() const { return given_ ? 0 : weights_.nodes; }

 private:
  bool is_guided(size_t c) const { return weights_.image > 0 && layout_.curves[c].profile_columns > 0; }
  void sample(const Matrix& knots);
  void sample_specimen(VectorView knots, Index i);
  double fit(const Matrix& knots);
  double fit_curve(const Matrix& knots, size_t c);
  double evaluate_curve(VectorView knots, Index i, size_t c, VectorRef gradient, Scratch& scratch) const;

  std::vector<Configuration> specimens_;
  Layout layout_;
  Weights weights_;
  std::vector<Vector> targets_;
  const Work& work_;
  const Statistics* given_ = nullptr;
  Statistics fitted_;
  std::vector<CurveSamples> samples_;
  MarkSamples marks_;
  Spectrum spectrum_;
  Vector spacing_costs_, costs_alone_;
  std::vector<Scratch> scratch_;
};

}  // namespace mdlshape
