#include "mdl/placement.h"

#include "geometry/smoothing.h"
#include "mdl/landmarks.h"

namespace mdlshape {

Placement::Placement(Index outlines, const Guide& guide)
    : positions(outlines, guide.n_marks + (guide.rules.ends != Ends::kClosed)), flags(outlines) {}

void Placement::record(Index i, Subject& subject, const Verdict& verdict, const Fit& fit,
                       const Guide& guide) {
  const SmoothCurve& curve = subject.curve(verdict.candidates[fit.candidate].way);
  const Vector path = with_end(fit.knots, curve.closed());
  for (Index mark = 0; mark < positions.cols(); ++mark) {
    const double place = double(guide.reversed ? guide.n_marks - mark : mark) / double(guide.n_marks);
    positions(i, mark) = curve.to_outline(value_at(path, place));
  }
  flags[i] = kIsReversed * (curve.backwards() != guide.reversed) | kIsFlipped * curve.mirrored() |
             kIsMirrored * verdict.mirrored | kIsAmbiguous * verdict.ambiguous |
             kIsOutlier * verdict.outlier | kIsDisordered * fit.disordered;
}

Subject make_subject(const Polyline& outline, Vector landmarks, const Guide& guide) {
  if (!guide.rules.given) return {SmoothCurve(outline), std::move(landmarks)};
  const bool backwards = outline.closed() && (outline.signed_area() < 0) != guide.clockwise;
  return {SmoothCurve(outline, 0, backwards), std::move(landmarks)};
}

Placement place_marks(const OutlineSet& outlines, const RowMatrix& landmarks, const Guide& guide,
                      const Work& work) {
  guide.check();
  require(outlines.closed() == (guide.rules.ends == Ends::kClosed) && landmarks.rows() == outlines.size() &&
              landmarks.cols() == guide.landmark_knots.size(),
          "the outlines or their landmarks are not of the model's kind");
  Placement placement(outlines.size(), guide);
  work.for_blocks(outlines.size(), kSubjectsPerBlock, [&](Index begin, Index end) {
    Fitter fitter(guide);
    for (Index i = begin; i < end; ++i) {
      Subject subject = make_subject(outlines[i], landmarks.row(i), guide);
      const Verdict verdict = judge(subject, guide.starts, guide.rules);
      placement.record(i, subject, verdict, fitter.fit(subject, verdict.candidates), guide);
    }
  });
  return placement;
}

}  // namespace mdlshape
