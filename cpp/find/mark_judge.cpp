#include "find/mark_judge.h"

namespace mdlshape::find {

MarkReader::MarkReader(Eigen::Matrix2Xf usual, Eigen::VectorXf levels, Eigen::MatrixXi nearest,
                       Eigen::MatrixXf regions)
    : usual_(std::move(usual)),
      levels_(std::move(levels)),
      nearest_(std::move(nearest)),
      regions_(std::move(regions)) {
  require(marks() > 0 && nearest_.rows() == marks() && nearest_.cols() >= 2 && nearest_.minCoeff() >= 0 &&
              nearest_.maxCoeff() < usual_.cols() && regions_.rows() == marks() &&
              regions_.cols() == usual_.cols() && (usual_.array().abs() < 1e6f).all() &&
              (levels_.array().abs() < 1e6f).all(),
          "the model of the marks' errors is damaged");
}

MarkTerms MarkReader::terms(const Eigen::Matrix2Xf& readings, bool boxed) const {
  constexpr float kGross = 0.15f;  // about one deviation of a patch's match in clear images
  require(readings.cols() == usual_.cols(), "the readings do not suit the model");
  const Eigen::VectorXf deficits = usual_.row(0) - readings.row(0), pulls = readings.row(1) - usual_.row(1);
  MarkTerms terms = MarkTerms::Zero(marks(), kMarkTerms);
  terms.col(kConstant).setOnes();
  terms.col(kLevel) = levels_;
  terms.col(kBoxed).setConstant(boxed ? 1.f : 0.f);
  const Index stages = nearest_.cols(), coarse = stages / 2;
  for (Index stage = 0; stage < stages; ++stage) {
    const bool is_coarse = stage < coarse;
    const float share = 1 / float(is_coarse ? coarse : stages - coarse);
    for (Index mark = 0; mark < marks(); ++mark) {
      terms(mark, is_coarse ? kCoarseDeficit : kFineDeficit) += share * deficits[nearest_(mark, stage)];
      terms(mark, is_coarse ? kCoarsePull : kFinePull) += share * pulls[nearest_(mark, stage)];
    }
  }
  terms.col(kRegionDeficit).noalias() = regions_ * deficits;
  terms.col(kWholeDeficit).setConstant(terms.col(kRegionDeficit).mean());
  terms.col(kGrossFineDeficit) = (terms.col(kFineDeficit).array() - kGross).max(0.f);
  terms.col(kGrossRegionDeficit) = (terms.col(kRegionDeficit).array() - kGross).max(0.f);
  return terms;
}

MarkJudge::MarkJudge(MarkReader reader, const Weights& weights, Eigen::ArrayXf limits)
    : reader_(std::move(reader)), weights_(weights.transpose()), limits_(std::move(limits)) {
  require(limits_.size() == reader_.marks() && (weights_.array().abs() < 1e6f).all(),
          "the model of the marks' errors is damaged");
}

MarkVerdict MarkJudge::judge(const Shape& shape, const Eigen::Matrix2Xf& readings, bool boxed) const {
  const Eigen::ArrayX3f outputs = reader_.terms(readings, boxed).lazyProduct(weights_);
  // No mark is further off than the object is wide, which is about e radii.
  const Eigen::ArrayXf expected = outputs.col(0).min(1.f).exp(),
                       bounds = outputs.col(1).min(1.f).exp().max(expected);
  const double radius = radius_of(shape);
  return {radius * expected.cast<double>(), radius * bounds.cast<double>(),
          outputs.col(2) > 0 || expected > limits_};
}

}  // namespace mdlshape::find
