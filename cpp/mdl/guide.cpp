#include "mdl/guide.h"

#include "geometry/smoothing.h"
#include "mdl/landmarks.h"
#include "support/knob.h"

namespace mdlshape {
namespace {

#define kSamples Index(KNOB(samples, 128))
constexpr Index kModelMarks = 64;
#define kMatchWeight KNOB(scw, 10)
#define kFitTolerance KNOB(ftol, 0.02)
#define kClearCost \
  KNOB(clear, 0.3)  // how much dearer, as a share, a rival must be not to leave the start ambiguous

// An outline that ends short of the template has its last knots squeezed, and no two share a place.
Vector kept_on_outline(Vector knots, Ends ends) {
  if (ends == Ends::kClosed) return knots;
  const Eigen::ArrayXd room = Eigen::ArrayXd::LinSpaced(knots.size(), 0, 0.1);
  knots = knots.array().max(room).min(0.9 + room);
  if (ends == Ends::kFixed) std::tie(knots[0], knots[knots.size() - 1]) = std::pair(0, 1);
  return knots;
}

}  // namespace

Hierarchy Guide::hierarchy() const {
  return {rules.ends, kSamples, Hierarchy::even_nodes(rules.ends, kSamples, arcs)};
}

Index Guide::stride() { return kSamples / kModelMarks; }

Eigen::VectorXi Guide::landmark_marks() const {
  const Eigen::VectorXi marks = landmark_knots * int(n_marks) / int(arcs);
  return reversed ? Eigen::VectorXi(int(n_marks) - marks.array()) : marks;
}

void Guide::check() const {
  const Hierarchy nodes = hierarchy();
  const Index open = !nodes.closed(), coordinates = 2 * (kModelMarks + open);
  const auto fits = [](const auto& array, Index rows, Index columns = 1) {
    return array.rows() == rows && array.cols() == columns && array.allFinite();
  };
  const ShapeTerm& shape = summary.shape;
  require(nodes.arc_count() == arcs && n_marks >= 4 && n_marks <= 1 << 20 &&
              fits(places, nodes.knot_count()) && (places.array().abs() < 100).all() &&
              fits(starts.pattern.contexts, kDescriptorRows, kMatchSteps + open) &&
              fits(starts.pattern.shape, 2 * (kMatchSteps + open)) && fits(shape.mean, coordinates) &&
              fits(shape.centre, coordinates) && fits(shape.mean_pull, coordinates) && shape.cut > 0 &&
              shape.count > 0 &&
              fits(shape.soft, std::clamp<Index>(shape.soft.rows(), 4, coordinates + 4), coordinates) &&
              fits(examples.knots, nodes.knot_count(), std::max<Index>(examples.shapes.cols(), 1)) &&
              fits(examples.shapes, Examples::kShapeRows, examples.knots.cols()) &&
              fits(summary.node_pull, nodes.node_count()) &&
              (weights.curvature <= 0 || (fits(summary.curvature.mean, kSamples + 1, kCurvatureScales) &&
                                          fits(summary.curvature.slopes, kSamples + 1, kCurvatureScales))) &&
              (weights.elastic <= 0 || fits(summary.elastic.mean, 2 * kSamples)) &&
              starts.habits.landmarks.size() == landmark_knots.size() &&
              (landmark_knots.array() >= 0 && landmark_knots.array() < int(nodes.knot_count())).all(),
          "the parts of the model do not fit together");
}

Subject make_subject(const Polyline& outline, Vector landmarks, const Guide& guide) {
  if (!guide.rules.given) return {SmoothCurve(outline), std::move(landmarks)};
  const bool backwards = outline.closed() && (outline.signed_area() < 0) != guide.clockwise;
  return {SmoothCurve(outline, 0, backwards), std::move(landmarks)};
}

int flags_of(const Verdict& verdict) { return kIsOutlier * verdict.outlier | kIsMirrored * verdict.mirrored; }

Vector knots_along(const Vector& path, const Vector& places, Ends ends) {
  return kept_on_outline(
      places.unaryExpr([&](double place) { return follow(path, place, ends == Ends::kClosed); }), ends);
}

Vector first_knots(const Start& start, const Guide& guide) {
  return knots_along(start.path, guide.places, guide.rules.ends);
}

Fitter::Fitter(const Guide& guide)
    : guide_(guide), cost_(guide.summary, guide.hierarchy(), Guide::stride(), guide.weights, alone_) {}

double Fitter::fit_from(Subject& subject, const Start& start, Matrix& knots) {
  const SmoothCurve& curve = subject.curve(start.way);
  const Vector borrowed = guide_.examples.nearest_knots(subject, start, guide_.starts.pattern);
  Matrix movable = Matrix::Ones(borrowed.size(), 1), gradient;
  cost_.set_curve(curve);
  double lowest = INFINITY;
  for (Matrix first : {first_knots(start, guide_), kept_on_outline(borrowed, guide_.rules.ends)}) {
    if (!pin_landmarks(curve, subject.landmarks(), guide_.landmark_knots, first.col(0), movable.col(0)))
      continue;
    if (const double value = cost_.evaluate(first, gradient); value < lowest)
      std::tie(lowest, knots) = std::pair(value, first);
  }
  if (lowest == INFINITY) return lowest;
  GradientSearch search(cost_, std::move(movable));
  search.run(knots, int(KNOB(fpasses, 6)), int(KNOB(fiter, 10)), kFitTolerance);
  return search.value();
}

Fit Fitter::fit(Subject& subject, const Verdict& verdict) {
  const Candidates& candidates = verdict.candidates;
  const double usual_cost =
      guide_.weights.curvature + guide_.weights.elastic + double(guide_.summary.shape.soft.rows());
  Fit best{candidates[0].way, first_knots(candidates[0], guide_), kIsDisordered};
  std::vector<double> costs;
  double lowest = INFINITY;
  for (size_t c = 0; c < candidates.size(); ++c) {
    Matrix knots;
    costs.push_back(fit_from(subject, candidates[c], knots));
    const double whole = costs[c] + kMatchWeight * usual_cost * margin_over(candidates[0], candidates[c]);
    if (whole < lowest) std::tie(lowest, best) = std::pair(whole, Fit{candidates[c].way, knots, 0, c});
  }
  for (size_t c = 0; c < candidates.size(); ++c) {
    // Which way a symmetric shape is flipped is no ambiguity worth telling of.
    const bool rival =
        c != best.candidate && (guide_.starts.handed || !((candidates[c].way ^ best.way) & kMirrored));
    if (rival && costs[c] < costs[best.candidate] + kClearCost * usual_cost) best.flags |= kIsAmbiguous;
  }
  best.flags |= flags_of(verdict);
  return best;
}

void record(Subject& subject, const Fit& fit, const Guide& guide, Index i, Placement& placement) {
  const SmoothCurve& curve = subject.curve(fit.way);
  const Vector path = with_end(fit.knots, curve.closed());
  for (Index mark = 0; mark < placement.positions.cols(); ++mark) {
    const double place = double(guide.reversed ? guide.n_marks - mark : mark) / double(guide.n_marks);
    placement.positions(i, mark) = curve.to_outline(value_at(path, place));
  }
  placement.flags[i] =
      fit.flags | kIsReversed * (curve.backwards() != guide.reversed) | kIsFlipped * curve.mirrored();
}

Placement place_marks(const OutlineSet& outlines, const RowMatrix& landmarks, const Guide& guide,
                      const Work& work) {
  guide.check();
  require(outlines.closed() == (guide.rules.ends == Ends::kClosed) && landmarks.rows() == outlines.size() &&
              landmarks.cols() == guide.landmark_knots.size(),
          "the outlines or their landmarks are not of the model's kind");
  Placement placement{RowMatrix(outlines.size(), guide.n_marks + !outlines.closed()),
                      Eigen::VectorXi(outlines.size())};
  work.for_blocks(outlines.size(), kSubjectsPerBlock, [&](Index begin, Index end) {
    Fitter fitter(guide);
    for (Index i = begin; i < end; ++i) {
      Subject subject = make_subject(outlines[i], landmarks.row(i), guide);
      record(subject, fitter.fit(subject, judge(subject, guide.starts, guide.rules)), guide, i, placement);
    }
  });
  return placement;
}

}  // namespace mdlshape
