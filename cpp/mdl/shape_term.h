// The description length of the aligned marks, as a term of the cost. See term.h and spectrum.h.
#pragma once

#include "mdl/spectrum.h"
#include "mdl/term.h"
#include "support/work.h"

namespace mdlshape {

struct ShapeTerm {
  double cut = 0;    // the variance below which a mode counts as noise
  double count = 0;  // of the outlines learned from
  Vector mean;       // what the shapes are fitted to
  Vector centre;     // the average of their fits
  // Rows: the directions in which a fit moves more cheaply than noise, so that (I - soft' soft) / cut is the
  // inverse covariance with its eigenvalues floored at the cut. Moves of the pose, which are free, come last.
  Matrix soft;
  Vector mean_pull;  // the gradient that each fit gets because it moves the mean

  // The marks of outline i, into samples.shapes and samples.sizes.
  static void prepare(Samples& samples, Index i);

  // `spectrum` carries the eigenvalues from one call to the next.
  double learn(const Samples& samples, Spectrum& spectrum, const Work& work);

  // The squared Mahalanobis distance. Past what any learned outline can reach it grows as a logarithm, as the
  // description length would if the outline joined the set. `scratch` is any matrix, to save allocations.
  double pull(const Samples& samples, Index i, VectorRef gradient, Matrix& scratch) const;

  // A member of the set drags the model along, and is the less stiff for it.
  void stiffen(const Samples& samples, Index i, bool member, Stiffness& stiffness, Matrix& scratch) const;

  // The share of a whole mode that outline i takes up: below 1 for every learned outline.
  double leverage(const Samples& samples, Index i, Matrix& scratch) const;
};

// Of any shapes, (2 marks, outlines), after Procrustes alignment.
double description_length(Matrix shapes, double sigma_cut, const Work& work);

}  // namespace mdlshape
