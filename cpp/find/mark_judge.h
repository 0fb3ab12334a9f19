// How far off each mark of a fit is likely to be, and whether it is hidden, from the patches at and round it.
#pragma once

#include "find/pose.h"

namespace mdlshape::find {

// A mark's terms. A deficit is how much worse than usual some patches match, and a pull how much harder they
// still pull.
enum MarkTerm {
  kConstant,
  kLevel,  // the logarithm of its usual error
  kBoxed,  // whether the fit began from a box
  kCoarseDeficit,
  kFineDeficit,
  kRegionDeficit,
  kWholeDeficit,
  kCoarsePull,
  kFinePull,
  kGrossFineDeficit,  // the part of it that clear images seldom reach
  kGrossRegionDeficit,
  kMarkTerms
};

using MarkTerms = Eigen::Matrix<float, Eigen::Dynamic, kMarkTerms>;

class MarkReader {
 public:
  // usual: (2, patches), the mean readings of clear fits. levels: (marks,).
  // nearest: (marks, stages), the patch of each stage that is nearest each mark.
  // regions: (marks, patches), weights that sum to 1 in each row.
  MarkReader(Eigen::Matrix2Xf usual, Eigen::VectorXf levels, Eigen::MatrixXi nearest,
             Eigen::MatrixXf regions);

  Index marks() const { return levels_.size(); }
  MarkTerms terms(const Eigen::Matrix2Xf& readings, bool boxed) const;

 private:
  Eigen::Matrix2Xf usual_;
  Eigen::VectorXf levels_;
  Eigen::MatrixXi nearest_;
  Eigen::MatrixXf regions_;
};

struct MarkVerdict {
  Eigen::ArrayXd expected, bounds;  // the mean and the 95% distance of each mark, in pixels
  Eigen::Array<bool, Eigen::Dynamic, 1> missing;
};

class MarkJudge {
 public:
  // The rows of `weights` give the logarithms of the two distances in radii, and a number that is positive if
  // the mark is hidden. A mark is also missing if its expected distance is over its limit.
  using Weights = Eigen::Matrix<float, 3, kMarkTerms>;
  MarkJudge(MarkReader reader, const Weights& weights, Eigen::ArrayXf limits);

  MarkVerdict judge(const Shape& shape, const Eigen::Matrix2Xf& readings, bool boxed) const;

 private:
  MarkReader reader_;
  Eigen::Matrix<float, kMarkTerms, 3> weights_;
  Eigen::ArrayXf limits_;
};

}  // namespace mdlshape::find
