// A turn, a scaling and a shift of the plane: z -> factor z + shift.
#pragma once

#include <cmath>

#include "support/types.h"

namespace mdlshape {

struct Similarity {
  Complex factor = 1, shift = 0;

  Complex operator()(Complex z) const { return factor * z + shift; }
  Complex undo(Complex z) const { return (z - shift) / factor; }

  // The same map between the mirror images of both planes.
  Similarity mirrored() const { return {std::conj(factor), std::conj(shift)}; }
};

// For a point in a frame of about unit size. Rounding removes the last traces of the pose that it came from,
// which a search could magnify.
inline Complex rounded(Complex z) {
  constexpr double kGrid = 1 << 24;
  return {std::floor(z.real() * kGrid + 0.37) / kGrid, std::floor(z.imag() * kGrid + 0.37) / kGrid};
}

// Angles are measured in turns, like positions on a closed curve.
inline double turn_of(Complex factor) { return std::arg(factor) / (2 * kPi); }
inline double wrapped(double turns) { return turns - std::floor(turns + 0.5); }

}  // namespace mdlshape
