#include "mdl/examples.h"

#include "geometry/procrustes.h"

namespace mdlshape {
namespace {

Start straightened(const Start& start, bool closed) {
  const double span = start.path[kMatchSteps] - start.path[0];
  const double first = closed ? start.path.mean() - span / 2 : start.path[0];
  return {start.way, start.cost, Vector::LinSpaced(kMatchSteps + 1, first, first + span)};
}

Eigen::VectorXf likeness(Subject& subject, const Start& straight, const Template& pattern) {
  Matrix fit;
  fit_to_mean(shape_along(subject, straight), pattern.shape, fit);
  const Points points = points_of(fit.col(0));
  return shape_of(Points(points(Eigen::seqN(0, kMatchSteps / 2, 2), Eigen::all))).cast<float>();
}

}  // namespace

void Examples::set(Index i, Subject& subject, const Start& start, const Template& pattern,
                   const Vector& own_knots) {
  const Start straight = straightened(start, subject.closed());
  shapes.col(i) = likeness(subject, straight, pattern);
  knots.col(i) = (own_knots.array() - straight.path[0]) / (straight.path[kMatchSteps] - straight.path[0]);
}

Examples::Nearest Examples::nearest(Subject& subject, const Start& start, const Template& pattern) const {
  const Start straight = straightened(start, subject.closed());
  const Eigen::Matrix<float, kShapeRows, 1> own = likeness(subject, straight, pattern);
  Index index = 0;
  float least = INFINITY;
  for (Index i = 0; i < shapes.cols(); ++i) {
    const float distance = (shapes.col(i).head<kShapeRows>() - own).squaredNorm();
    if (distance < least) std::tie(least, index) = std::pair(distance, i);
  }
  const double first = straight.path[0], span = straight.path[kMatchSteps] - first;
  return {first + span * knots.col(index).array(), least < 1e-10f};
}

}  // namespace mdlshape
