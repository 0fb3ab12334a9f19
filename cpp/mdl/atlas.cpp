#include "mdl/atlas.h"

#include "mdl/landmarks.h"
#include "support/checks.h"

namespace mdlshape {
namespace {

// Along the template.
Eigen::VectorXi nearest_marks(const CurveAtlas& curve) {
  return (curve.landmark_knots.cast<double>() * (double(curve.steps) / double(curve.arcs)))
      .array()
      .round()
      .cast<int>();
}

void check_prior(const AnglePrior& prior) {
  require_of_model(std::abs(prior.centre) < 1e3 && prior.spread > 1e-6 && prior.stray_share > 0);
}

void check_template(const Template& reference, const Atlas& atlas) {
  require_of_model(reference.curves.size() == atlas.curves.size());
  require_array(reference.points, atlas.loose_points());
  for (size_t c = 0; c < atlas.curves.size(); ++c) {
    const CurveTemplate& curve = reference.curves[c];
    const Index points = points_along(kMatchSteps, curve.closed());
    require_array(curve.contexts, kContextRows, points);
    require_array(curve.shape, 2 * points);
    require_of_model(
        curve.ends == atlas.curves[c].ends && curve.contexts.cwiseAbs().maxCoeff() < 2 &&
        curve.shape.norm() < 2 && std::abs(curve.centre) < 1e30 && curve.radius > 1e-30 &&
        curve.radius < 1e30 && curve.landmark_spread > 1e-6 && curve.sharpness > 0 && curve.sharpness < 1e6 &&
        (curve.landmarks.size() == 0 || curve.landmarks.size() == atlas.curves[c].landmark_knots.size()) &&
        !(curve.landmarks.array().abs() > 1e6).any());
    if (curve.profile.cols() > 0) {
      require_array(curve.profile, kMatchSteps + 1, curve.profile.cols());
      require_of_model(curve.profile.norm() < 1.01);
    }
    check_prior(curve.twist);
  }
}

void check_conventions(const SideConventions& side, size_t curves) {
  require_of_model(side.curves.size() == curves && side.share > 0 && side.share < 1);
  check_prior(side.turn);
  for (const TracingConvention& tracing : side.curves) {
    require_of_model(tracing.backwards_share > 0 && tracing.backwards_share < 1);
    check_prior(tracing.start);
  }
}

void check_curve(const CurveAtlas& curve) {
  require_of_model(curve.ends >= Ends::kClosed && curve.ends <= Ends::kFree && curve.steps >= 4 &&
                   curve.steps <= 1 << 20 && curve.arcs >= 4 && curve.arcs <= curve.samples &&
                   (curve.arcs & (curve.arcs - 1)) == 0 && curve.samples >= 32 &&
                   curve.samples <= kMostSplineSpans && curve.stride >= 1 &&
                   curve.samples % curve.stride == 0 && curve.samples % kPacket == 0);
  const Index knots = points_along(curve.arcs, curve.closed());
  require_array(curve.places, knots);
  require_of_model((curve.places.array().abs() < 100).all() &&
                   (curve.landmark_knots.array() >= 0 && curve.landmark_knots.array() < int(knots)).all());
}

}  // namespace

Vector CurveAtlas::mark_places() const {
  Vector even = Vector::LinSpaced(steps + 1, 0, 1).head(mark_count());
  bend_through(nearest_marks(*this).cast<double>() / double(steps),
               landmark_knots.cast<double>() / double(arcs), even);
  return reversed ? Vector(even.reverse()) : even;
}

Eigen::VectorXi CurveAtlas::landmark_marks() const {
  return reversed ? Eigen::VectorXi(int(steps) - nearest_marks(*this).array()) : nearest_marks(*this);
}

Layout Atlas::layout() const {
  std::vector<CurveLayout> layouts;
  for (const CurveAtlas& curve : curves) {
    layouts.push_back(
        {{curve.ends, curve.samples, Hierarchy::even_nodes(curve.ends, curve.samples, curve.arcs)},
         curve.stride});
    layouts.back().profile_columns = starts.reference.curves[layouts.size() - 1].profile.cols();
  }
  return {std::move(layouts), loose_points()};
}

std::vector<Index> Atlas::nodes() const {
  if (starts.reference.has_layout()) return {};
  const CurveAtlas& curve = curves[0];
  if ((curve.steps & (curve.steps - 1)) != 0) return {};
  return Hierarchy::even_nodes(curve.ends, curve.steps, curve.arcs);
}

Weights Atlas::rough_weights() const {
  Weights rough = weights;
  rough.curvature = 0;
  return rough;
}

void Atlas::check() const {
  for (const CurveAtlas& curve : curves) check_curve(curve);
  for (const Template* reference : {&starts.reference, &starts.unmirrored}) check_template(*reference, *this);
  for (const SideConventions& side : starts.conventions) check_conventions(side, curves.size());
  if (slides_by_mdl && !curves.empty()) statistics.check(layout(), weights);
}

}  // namespace mdlshape
