// Where each curve of a specimen lies in the optimiser's vectors of knots and of marks. See cost.h.
#pragma once

#include <vector>

#include "geometry/profile.h"
#include "geometry/similarity.h"
#include "mdl/hierarchy.h"

namespace mdlshape {

// A curve is sampled at the marks of its hierarchy, and every `stride`-th enters the description length.
struct CurveLayout {
  Hierarchy hierarchy;
  Index stride = 1;
  Index first_knot = 0, first_mark = 0;
  Index profile_columns = 0;  // none, unless images guide its marks

  Index mark_count() const { return points_along(hierarchy.size() / stride, hierarchy.closed()); }

  // The curve's rows of a vector or matrix that has one for every knot of a specimen.
  template <class Knots>
  auto rows_of(Knots&& knots) const {
    return knots.middleRows(first_knot, hierarchy.knot_count());
  }
};

// The curves' marks come first, and then the loose points.
struct Layout {
  std::vector<CurveLayout> curves;
  Index knot_count = 0, mark_count = 0;

  Layout(std::vector<CurveLayout> given, Index loose_points) : curves(std::move(given)) {
    for (CurveLayout& curve : curves) {
      curve.first_knot = knot_count;
      curve.first_mark = mark_count;
      knot_count += curve.hierarchy.knot_count();
      mark_count += curve.mark_count();
    }
    mark_count += loose_points;
  }
};

// A specimen with none of its parts missing, in one frame. The curves must outlive it.
struct Configuration {
  struct PlacedCurve {
    const SmoothCurve* curve;
    Similarity frame = {};             // from the curve's own
    const Profile* profile = nullptr;  // without one, the image term takes its image to be blank
  };

  std::vector<PlacedCurve> curves;
  Eigen::ArrayXcd points = {};
  // In place of both: the published cost has its marks on one outline as it was given.
  const Polyline* outline = nullptr;
};

}  // namespace mdlshape
