#include "mdl/guide.h"

namespace mdlshape {
namespace {

void require_of_guide(bool condition) { require(condition, "the parts of the model do not fit together"); }

template <class Array>
void check_part(const Array& array, Index rows, Index columns = 1) {
  require_of_guide(array.rows() == rows && array.cols() == columns && (array.array().abs() < 1e30f).all());
}

}  // namespace

Hierarchy Guide::hierarchy() const {
  return {rules.ends, kSamples, Hierarchy::even_nodes(rules.ends, kSamples, arcs)};
}

Weights Guide::rough_weights() const {
  Weights rough = weights;
  rough.curvature = 0;
  return rough;
}

Eigen::VectorXi Guide::landmark_marks() const {
  const Eigen::VectorXi marks = landmark_knots * int(n_marks) / int(arcs);
  return reversed ? Eigen::VectorXi(int(n_marks) - marks.array()) : marks;
}

void Guide::check() const {
  require_of_guide(rules.ends >= Ends::kClosed && rules.ends <= Ends::kFree && arcs >= 4 &&
                   arcs <= kSamples && n_marks >= 4 && n_marks <= 1 << 20);
  const Hierarchy nodes = hierarchy();
  const Index open = !nodes.closed(), coordinates = 2 * (kModelSteps + open);
  check_part(places, nodes.knot_count());
  require_of_guide(nodes.arc_count() == arcs && (places.array().abs() < 100).all());
  require_of_guide(starts.evidence.landmarks.size() == landmark_knots.size() &&
                   (landmark_knots.array() >= 0 && landmark_knots.array() < int(nodes.knot_count())).all());
  for (const Template* pattern : {&starts.pattern, &starts.one_hand}) {
    check_part(pattern->contexts, kContextRows, kMatchSteps + open);
    check_part(pattern->shape, 2 * (kMatchSteps + open));
    require_of_guide(pattern->contexts.cwiseAbs().maxCoeff() < 2 && pattern->shape.norm() < 2);
  }
  check_part(examples.shapes, Examples::kShapeRows, std::max<Index>(examples.knots.cols(), 1));
  check_part(examples.knots, nodes.knot_count(), examples.shapes.cols());

  const ShapeTerm& shape = summary.shape;
  require_of_guide(shape.cut > 0 && shape.count > 0);
  for (const Vector* part : {&shape.mean, &shape.centre, &shape.mean_pull}) check_part(*part, coordinates);
  check_part(shape.soft, std::clamp<Index>(shape.soft.rows(), 4, coordinates + 4), coordinates);
  check_part(summary.node_pull, nodes.node_count());
  if (weights.elastic > 0) check_part(summary.elastic.mean, 2 * kSamples);
  if (weights.curvature > 0) {
    check_part(summary.curvature.mean, kSamples + 1, kCurvatureScales);
    check_part(summary.curvature.slopes, kSamples + 1, kCurvatureScales);
  }
}

}  // namespace mdlshape
