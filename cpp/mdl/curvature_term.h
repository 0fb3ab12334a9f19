// The curvature term: weight * the mean over the samples of ln(floor + the variance of the curvature there).
//
// It draws corners to corners. Taking the logarithm at each sample lets a clean corner count for much, and a
// ragged stretch of the same outline for little. See term.h.
#pragma once

#include "mdl/term.h"

namespace mdlshape {

struct CurvatureTerm {
  Vector mean;    // of the curvature at each sample
  Vector slopes;  // the term's derivatives by the variances

  double learn(const Samples& samples, double weight);
  double pull(const Samples& samples, Index i, VectorRef gradient) const;
  void stiffen(const Samples& samples, Index i, Stiffness& stiffness) const;
};

}  // namespace mdlshape
