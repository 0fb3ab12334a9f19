#include "mdl/bounds.h"

#include <algorithm>

namespace mdlshape {
namespace {

// Of the length. A free end this near its bound is held there, or it would cut every step short.
constexpr double kAtEnd = 3e-4;

void keep_curve_in_order(const Hierarchy& hierarchy, VectorView movable, VectorRef knots) {
  const Index arcs = hierarchy.arc_count();
  const double per_mark = kClosestKnots / double(hierarchy.size());
  const auto gap = [&](Index k) {
    return per_mark * double(hierarchy.mark_at(k + 1) - hierarchy.mark_at(k));
  };
  const auto raise = [&](Index k, double low) { knots[k] += movable[k] * std::max(low - knots[k], 0.0); };
  const auto lower = [&](Index k, double high) { knots[k] -= movable[k] * std::max(knots[k] - high, 0.0); };
  if (!hierarchy.closed()) raise(0, 0);
  for (Index k = 1; k < knots.size(); ++k) {
    if (knots[k] < knots[k - 1] + gap(k - 1)) raise(k, knots[k - 1] + gap(k - 1));
  }
  lower(knots.size() - 1, hierarchy.closed() ? knots[0] + 1 - gap(arcs - 1) : 1);
  for (Index k = knots.size() - 2; k >= 0; --k) {
    if (knots[k] > knots[k + 1] - gap(k)) lower(k, knots[k + 1] - gap(k));
  }
}

}  // namespace

Matrix without_fixed_ends(const Layout& layout, Matrix movable) {
  for (const CurveLayout& curve : layout.curves) {
    if (curve.hierarchy.ends() != Ends::kFixed) continue;
    curve.rows_of(movable).topRows(1).setZero();
    curve.rows_of(movable).bottomRows(1).setZero();
  }
  return movable;
}

Matrix free_knots(const Layout& layout, Matrix movable, const Matrix& knots, const Matrix& gradient) {
  for (const CurveLayout& curve : layout.curves) {
    if (curve.hierarchy.ends() != Ends::kFree) continue;
    const Index first = curve.first_knot, last = first + curve.hierarchy.knot_count() - 1;
    for (Index i = 0; i < knots.cols(); ++i) {
      if (knots(first, i) < kAtEnd && gradient(first, i) > 0) movable(first, i) = 0;
      if (knots(last, i) > 1 - kAtEnd && gradient(last, i) < 0) movable(last, i) = 0;
    }
  }
  return movable;
}

void keep_in_order(const Layout& layout, VectorView movable, VectorRef knots) {
  for (const CurveLayout& curve : layout.curves)
    keep_curve_in_order(curve.hierarchy, curve.rows_of(movable), curve.rows_of(knots));
}

}  // namespace mdlshape
