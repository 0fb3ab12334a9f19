// Evenly spaced marks along straight lines of a photograph: the squares of a scale bar, or a ruler's ticks.
#pragma once

#include <vector>

#include "photo/raster.h"

namespace mdlshape::photo {

// The directions in which the longest straight edges among the `busy` pixels run, in radians from 0 to a
// right angle, with the plainest first. An edge at a right angle to one counts towards it.
std::vector<double> straight_directions(const Pixels& overview, const Mask& busy, int most);

struct Marks {
  Complex first, last;  // in pixels, by least squares
  int divisions;        // between those two
  bool are_squares;     // Then the marks are the edges between squares, and otherwise the middles of ticks.
  double scatter;       // of the marks about even spacing, as a share of one division
};

// All runs of evenly spaced squares, or else of ticks, on lines that cross the photograph at `angle`. They
// are sought on the overview, which is `factor` times smaller, and ticks also at full size where that is
// `busy`.
std::vector<Marks> marks_along(const Pixels& pixels, const Pixels& overview, int factor, const Mask& busy,
                               double angle, bool for_squares);

// The brightness at `corner` + column * `along` + row * `across`.
Plane strip_of(const Pixels& pixels, Complex corner, Complex along, Complex across, int rows, int columns);

}  // namespace mdlshape::photo
