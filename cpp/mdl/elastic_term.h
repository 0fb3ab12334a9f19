// The elastic term: weight * ln(floor + the variance of the square-root velocities, less their rotation).
//
// Square-root velocities (Srivastava et al. 2011, "Shape analysis of elastic curves in Euclidean spaces")
// charge for bending and for stretching. They hold on serrated and pixelated outlines. See term.h.
#pragma once

#include "mdl/term.h"

namespace mdlshape {

struct ElasticTerm {
  Vector mean;       // of the velocities, by Procrustes
  double slope = 0;  // the term's derivative by the variance

  // The edges of outline i, into samples.velocities and samples.lengths.
  static void prepare(Samples& samples, Index i);

  double learn(const Samples& samples, double weight);
  double pull(const Samples& samples, Index i, VectorRef gradient, Matrix& scratch) const;
  void stiffen(const Samples& samples, Index i, Stiffness& stiffness) const;
};

}  // namespace mdlshape
