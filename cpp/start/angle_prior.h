// The distribution of an angle that most specimens may share: a normal peak, and strays that lie anywhere.
//
// Angles are in turns, and description lengths in nats, less what a uniform distribution would take.
#pragma once

#include <vector>

namespace mdlshape {

struct AnglePrior {
  double centre = 0, spread = 0.1, stray_share = 1;

  bool is_uniform() const { return stray_share >= 1; }
  double length(double angle) const;
};

// The likeliest prior of these angles. It is uniform unless it saves more than it takes to state, and
// `by_chance` for each angle besides. It allows for so many more strays than there are.
AnglePrior fit_angle_prior(const std::vector<double>& angles, double by_chance, double more_strays = 0.5);

// The one of some values that has the most others near it. They go round if `cyclic`.
double densest(std::vector<double> values, bool cyclic);

// The share of ones to expect after `ones` of `count` (Krichevsky and Trofimov).
inline double expected_share(double ones, double count) { return (ones + 0.5) / (count + 1); }

// What it takes to state each of some bits, where this share of them are ones.
double entropy(double share);

}  // namespace mdlshape
