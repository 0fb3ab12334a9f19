// Random numbers for training. Each task has its own stream, so that threads do not change the result.
#pragma once

#include <random>

#include "support/types.h"

namespace mdlshape::find {

class Random {
 public:
  Random(unsigned seed, Index task) : engine_(seed * 2654435761u + unsigned(task)) {}

  int below(Index count) { return int(engine_() % count); }
  double uniform(double reach) { return reach * (double(engine_()) / 2147483648.0 - 1); }
  double normal(double deviation) { return deviation * normal_(engine_); }
  Complex normal_point(double deviation) { return {normal(deviation), normal(deviation)}; }

 private:
  std::mt19937 engine_;
  std::normal_distribution<double> normal_;
};

}  // namespace mdlshape::find
