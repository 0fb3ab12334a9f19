// The description length of a covariance matrix, and the modes above the cut that it depends on.
//
// In units of the cut, an eigenvalue v costs 1 + ln v above 1, and v below (Thodberg 2003, "Minimum
// description length shape and appearance models"). Those below need only their sum, which the trace gives.
// The few above are found by Newton's method from their last values, so a run of similar matrices is cheap.
#pragma once

#include <cmath>

#include "mdl/tridiagonal.h"

namespace mdlshape {

inline double mode_cost(double variance) { return variance > 1 ? 1 + std::log(variance) : variance; }

class Spectrum {
 public:
  explicit Spectrum(Index size = 0);

  Index size() const { return reduced_.size(); }

  // Where to write the positive semi-definite matrix, in units of the cut, before each call of solve().
  auto input() { return reduced_.input(); }

  // Returns the description length. Allocates nothing.
  double solve();

  // The eigenvalues above 1, largest first, and their unit eigenvectors, one a row.
  auto values() const { return values_.head(count_); }
  Matrix vectors() const;

 private:
  void find_values(double trace);
  void find_vector(double value, VectorRef vector, Matrix& pivots) const;

  Tridiagonal reduced_;
  Index count_ = 0;
  Vector values_, low_, high_;  // an eigenvalue is settled once its two bounds meet
};

}  // namespace mdlshape
