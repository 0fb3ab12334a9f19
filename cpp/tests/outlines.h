// Synthetic outlines for the tests.
#pragma once

#include <random>
#include <vector>

#include "geometry/specimen_set.h"

namespace mdlshape::test {

// Lopsided blobs of kPoints vertices each, which vary smoothly and whose vertices correspond.
struct Blobs {
  static constexpr Index kPoints = 90;
  Points points;
  Offsets offsets;

  explicit Blobs(Index count, double turn = 1) : points(count * kPoints, 2), offsets(count + 1) {
    std::mt19937 random(1);
    const auto jitter = [&] { return double(random()) / double(std::mt19937::max()) - 0.5; };
    for (Index i = 0; i <= count; ++i) offsets[i] = i * kPoints;
    for (Index i = 0; i < count; ++i) {
      const double a = 0.3 + 0.1 * jitter(), b = 0.2 + 0.1 * jitter(), c = 0.1 * jitter();
      for (Index k = 0; k < kPoints; ++k) {
        const double t = 2 * kPi * turn * double(k) / kPoints;
        const Complex z = std::polar(
            1 + a * std::cos(2 * t) + b * std::sin(3 * t + 1) + 0.1 * std::cos(4 * t), t + c * std::sin(t));
        points.row(i * kPoints + k) << z.real(), z.imag();
      }
    }
  }

  OutlineSet set(bool closed) const { return {points, offsets, closed}; }

  // So many blobs in turn are the parts of one specimen.
  SpecimenSet specimens(std::vector<Ends> parts) const { return {points, offsets, std::move(parts)}; }
};

}  // namespace mdlshape::test
