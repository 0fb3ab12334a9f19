// A small neural network of fully connected layers with rectifiers between them, and its training by Adam.
#pragma once

#include <vector>

#include "find/pyramid.h"
#include "support/work.h"

namespace mdlshape::find {

// (outputs, inputs + 1). The last column is the bias.
using Layer = Eigen::MatrixXf;

// Cases to learn from, one in each row.
struct Lessons {
  Eigen::Ref<const Plane> inputs, targets;
  Eigen::Ref<const Plane> weights;  // of each target in the loss
};

// How long to learn. The rate runs evenly from the first to the last.
struct Schedule {
  int steps;
  float first_rate, last_rate;
};

class Network {
 public:
  // The first `chances` outputs are logistic, and are learned by cross-entropy. The rest by least squares.
  Network(std::vector<Layer> layers, int chances);

  const std::vector<Layer>& layers() const { return layers_; }
  Index inputs() const { return layers_.front().cols() - 1; }
  Index outputs() const { return layers_.back().rows(); }

  // From (inputs, cases) to (outputs, cases).
  Eigen::MatrixXf predict(const Eigen::MatrixXf& inputs) const;

  // The network after so many steps on random batches of the lessons.
  Network taught(const Lessons& lessons, const Schedule& schedule, unsigned seed) const;

 private:
  // Fills all but the first of `values`, which holds the inputs, with each layer's outputs.
  void forward(std::vector<Eigen::MatrixXf>& values) const;

  std::vector<Layer> layers_;
  int chances_;
};

}  // namespace mdlshape::find
