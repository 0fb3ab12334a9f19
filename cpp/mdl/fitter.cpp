#include "mdl/fitter.h"

#include "mdl/bounds.h"
#include "mdl/gradient_search.h"
#include "mdl/landmarks.h"

namespace mdlshape {
namespace {

// Half as many passes leave the error against landmarks 1% to 3% higher.
constexpr int kFitPasses = 6;
// Of the second search, which only specimens that fit badly get. Without its rough passes it misses corners.
constexpr int kFitIterations = 10, kRoughFitPasses = 2;
// In nats. A missed corner costs from a hundred to tens of thousands more than any member of the set does.
// Real outlines that are a few dozen over gain nothing by a second search, which may yet end in another
// minimum.
constexpr double kCostSlack = 50;

// A curve that ends short of the template has its last knots squeezed, and no two share a place.
Vector kept_on_curve(Vector knots, Ends ends) {
  if (ends == Ends::kClosed) return knots;
  const Eigen::ArrayXd room = Eigen::ArrayXd::LinSpaced(knots.size(), 0, kClosestKnots);
  knots = knots.array().max(room).min(1 - kClosestKnots + room);
  if (ends == Ends::kFixed) {
    knots[0] = 0;
    knots[knots.size() - 1] = 1;
  }
  return knots;
}

// A closed curve starts where its whole path says on average, which is steadier than any one point of that,
// or at its first vertex if that is given.
void straighten_closed_paths(const Atlas& atlas, const Layout& layout, VectorRef knots) {
  for (size_t c = 0; c < atlas.curves.size(); ++c) {
    const CurveAtlas& curve = atlas.curves[c];
    if (!curve.closed() || curve.landmark_knots.size() > 0) continue;
    auto own = layout.curves[c].rows_of(knots);
    const double shift = atlas.rules.given ? 0 : (own - curve.places).mean();
    own = curve.places.array() + shift;
  }
}

}  // namespace

Vector knots_along(const Vector& path, const Vector& places, Ends ends) {
  const auto along = [&](double place) { return follow(path, place, ends == Ends::kClosed); };
  return kept_on_curve(places.unaryExpr(along), ends);
}

void FittedSpecimen::complete(const Atlas& atlas) {
  Registration& best = start.ranked[0];
  for (size_t c = 0; c < atlas.curves.size(); ++c) {
    if (specimen.curves[c]) continue;
    const CurveTemplate& reference = atlas.starts.reference.curves[c];
    Points points = reference.points();
    for (auto row : points.rowwise()) {
      const Complex posed = best.pose({row[0], row[1]});
      row << posed.real(), posed.imag();
    }
    specimen.curves[c].emplace(
        SmoothCurve(Polyline(points, reference.closed()), 0, false, atlas.curves[c].samples),
        Vector::Constant(reference.landmarks.size(), NAN));
    best.curves[c] = {0, 0, Vector::LinSpaced(kMatchSteps + 1, 0, 1)};
    lacks_curves = true;
  }
}

Configuration FittedSpecimen::configuration(const Atlas& atlas) {
  const Similarity frame = curve(0).frame();
  Configuration result{{{&curve(0)}}, specimen.points};
  for (size_t c = 1; c < atlas.curves.size(); ++c) {
    const auto [factor, shift] = curve(c).frame();
    result.curves.push_back({&curve(c), {rounded(factor / frame.factor), rounded(frame.undo(shift))}});
  }
  for (size_t c = 0; c < atlas.curves.size(); ++c) {
    if (is_guided(*specimen.curves[c], atlas.starts.reference.curves[c]))
      result.curves[c].profile = &specimen.curves[c]->profile(match(c).orientation, atlas.curves[c].samples);
  }
  for (Index k = 0; k < result.points.size(); ++k) {
    const Complex point = specimen.point(k, registration().flipped);
    result.points[k] =
        rounded(frame.undo(is_known(point) ? point : registration().pose(atlas.starts.reference.points[k])));
  }
  return result;
}

Vector FittedSpecimen::knots_on_paths(const Atlas& atlas, const Layout& layout) const {
  Vector all(layout.knot_count);
  for (size_t c = 0; c < atlas.curves.size(); ++c)
    layout.curves[c].rows_of(all) = knots_along(match(c).path, atlas.curves[c].places, atlas.curves[c].ends);
  return all;
}

Vector FittedSpecimen::pin(const Atlas& atlas, const Layout& layout, VectorRef all) {
  Vector movable = Vector::Ones(layout.knot_count);
  disordered = false;
  for (size_t c = 0; c < atlas.curves.size(); ++c) {
    disordered |= !pin_landmarks(curve(c), specimen.curves[c]->landmarks(), atlas.curves[c].landmark_knots,
                                 layout.curves[c].rows_of(all), layout.curves[c].rows_of(movable));
    // Marks have their last places only once the landmarks have their knots.
    if (atlas.curves[c].landmark_knots.size() < specimen.curves[c]->landmarks().size()) continue;
    for (const Anchor& anchor : specimen.curves[c]->anchors) {
      if (!anchor.exact) continue;
      pin_mark(curve(c), atlas.curves[c].mark_places()[anchor.mark], anchor.position,
               layout.curves[c].rows_of(all), layout.curves[c].rows_of(movable));
      keep_in_order(layout, movable, all);
    }
  }
  return movable;
}

Fitter::Fitter(const Atlas& atlas)
    : atlas_(atlas),
      cost_(atlas.statistics, atlas.layout(), atlas.weights, alone_),
      rough_cost_(atlas.statistics, cost_.layout(), atlas.rough_weights(), alone_) {}

void Fitter::fit(FittedSpecimen& fitted) {
  fitted.knots = fitted.knots_on_paths(atlas_, cost_.layout());
  if (!atlas_.slides_by_mdl) straighten_closed_paths(atlas_, cost_.layout(), fitted.knots);
  const Vector movable = fitted.pin(atlas_, cost_.layout(), fitted.knots);
  if (atlas_.slides_by_mdl && !atlas_.curves.empty()) minimise(fitted, movable);
  fitted.is_placed = true;
}

// Newton's steps come first, since their result follows the input continuously. A search that tries and
// rejects steps does not, so it is kept for a specimen that fits far worse than any that the atlas was
// learned from.
void Fitter::minimise(FittedSpecimen& fitted, const Vector& movable) {
  const double good_enough = atlas_.highest_cost + kCostSlack;
  const Matrix matched = fitted.knots;
  Matrix knots = matched;
  cost_.set_specimen(fitted.configuration(atlas_));
  // The Newton search takes the gain that a step promises at twice what the gradient search does.
  const double reached =
      NewtonSearch(cost_, movable).run(knots, kFitPasses, 2 * atlas_.fit_tolerance).costs.back();
  fitted.knots = knots;
  if (reached <= good_enough) return;

  const double tolerance = atlas_.fit_tolerance * double(cost_.layout().curves.size());
  GradientSearch search(cost_, movable);
  const auto descend = [&](Matrix& from) {
    if (search.run(from, kFitPasses, kFitIterations, tolerance) == Stop::kConverged)
      search.take_last_step(from);
    return search.value();
  };
  const double direct = descend(knots);
  fitted.knots = knots;
  if (direct <= good_enough) return;

  // It may have missed a corner.
  knots = matched;
  rough_cost_.set_specimen(fitted.configuration(atlas_));
  GradientSearch(rough_cost_, movable).run(knots, kRoughFitPasses, kFitIterations, tolerance);
  if (descend(knots) < direct) fitted.knots = knots;
}

}  // namespace mdlshape
