#include "find/network.h"

#include "find/random.h"

namespace mdlshape::find {
namespace {

constexpr Index kBatchCases = 128;  // enough for fast matrix products, and they stay in the cache
constexpr int kWarmUpSteps = 20;    // Adam's first steps are erratic, since it knows no variances yet

// Running means of a layer's gradient and of its square (Kingma and Ba 2015).
struct AdamMoments {
  Eigen::ArrayXXf mean, square;

  void descend(Layer& layer, const Eigen::MatrixXf& gradient, int step, float rate) {
    // The floor keeps a dead unit's moments from becoming subnormal numbers, which are slow.
    const auto floored = gradient.array() + 1e-12f;
    mean += 0.1f * (floored - mean);
    square += std::max(0.01f, 1.f / float(step + 1)) * (floored.square() - square);
    layer.array() -= rate * mean * (square + 1e-12f).rsqrt();
  }
};

}  // namespace

Network::Network(std::vector<Layer> layers, int chances) : layers_(std::move(layers)), chances_(chances) {
  require(!layers_.empty() && chances >= 0 && chances <= outputs(), "a network is damaged");
  Index width = inputs();
  for (const Layer& layer : layers_) {
    require(width > 0 && layer.cols() == width + 1 && layer.allFinite(), "a network is damaged");
    width = layer.rows();
  }
}

void Network::forward(std::vector<Eigen::MatrixXf>& values) const {
  for (std::size_t k = 0; k < layers_.size(); ++k) {
    const Layer& layer = layers_[k];
    Eigen::MatrixXf& next = values[k + 1];
    next.noalias() = layer.leftCols(layer.cols() - 1) * values[k];
    next.colwise() += layer.col(layer.cols() - 1);
    if (k + 1 < layers_.size()) next = next.cwiseMax(0.f);
  }
  auto chances = values.back().topRows(chances_).array();
  chances = 1 / (1 + (-chances.max(-20.f).min(20.f)).exp());
}

Eigen::MatrixXf Network::predict(const Eigen::MatrixXf& inputs) const {
  require(inputs.rows() == this->inputs(), "the inputs do not suit the network");
  std::vector<Eigen::MatrixXf> values(layers_.size() + 1);
  values[0] = inputs;
  forward(values);
  return std::move(values.back());
}

Network Network::taught(const Lessons& lessons, const Schedule& schedule, unsigned seed) const {
  const Index cases = lessons.inputs.rows();
  require(cases > 0 && lessons.inputs.cols() == inputs() && lessons.targets.rows() == cases &&
              lessons.weights.rows() == cases && lessons.targets.cols() == outputs() &&
              lessons.weights.cols() == outputs(),
          "the lessons do not suit the network");
  Network network = *this;
  std::vector<AdamMoments> moments;
  for (const Layer& layer : layers_) moments.push_back({0 * layer.array(), 0 * layer.array()});
  std::vector<Eigen::MatrixXf> values(layers_.size() + 1);
  values[0].resize(inputs(), kBatchCases);
  Eigen::MatrixXf targets(outputs(), kBatchCases), weights = targets, errors, earlier, gradient;
  Random random(seed, 0);
  for (int step = 0; step < schedule.steps; ++step) {
    for (Index i = 0; i < kBatchCases; ++i) {
      const Index row = random.below(cases);
      values[0].col(i) = lessons.inputs.row(row);
      targets.col(i) = lessons.targets.row(row), weights.col(i) = lessons.weights.row(row);
    }
    network.forward(values);
    errors = (values.back() - targets).cwiseProduct(weights);
    const float done = float(step) / float(schedule.steps);
    const float rate = (schedule.first_rate + done * (schedule.last_rate - schedule.first_rate)) *
                       std::min(1.f, float(step + 1) / kWarmUpSteps);
    for (std::size_t k = layers_.size(); k-- > 0;) {
      Layer& layer = network.layers_[k];
      const Index width = layer.cols() - 1;
      gradient.resize(layer.rows(), layer.cols());
      gradient.leftCols(width).noalias() = errors * values[k].transpose();
      gradient.col(width) = errors.rowwise().sum();
      if (k > 0) {
        earlier.noalias() = layer.leftCols(width).transpose() * errors;
        // A rectifier's sign is its slope.
        errors = earlier.array() * values[k].array().sign();
      }
      moments[k].descend(layer, gradient, step, rate);
    }
  }
  return network;
}

}  // namespace mdlshape::find
