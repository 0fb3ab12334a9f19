// The curvature term, which draws corners to corners: weight * the mean of trust * ln(floor + variance),
// where the variance is that of the curvature at one sample and one scale. See term.h.
//
// The logarithm lets a clean corner count for much, and a ragged stretch of the same outline for little.
// Trust is the share of the changes in curvature thereabouts that the outlines have in common when the search
// begins. So pixel steps, serrations and the tremor of a tracing hand, which differ on every outline, are not
// chased.
#pragma once

#include "mdl/term.h"

namespace mdlshape {

struct CurvatureTerm {
  // All are (samples, scales).
  Curvatures trust;  // set by the first call of fit()
  Curvatures mean;
  Curvatures slopes;  // the term's derivatives by the variances

  double fit(const CurveSamples& samples, double weight);
  double evaluate(const CurveSamples& samples, Index i, VectorRef gradient) const;
  void add_hessian(const CurveSamples& samples, Index i, CurveHessian& hessian) const;
};

}  // namespace mdlshape
