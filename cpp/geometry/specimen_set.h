// Many specimens of the same parts in one array of points. The set is a view: the arrays must outlive it.
#pragma once

#include <vector>

#include "geometry/ends.h"
#include "geometry/outline_set.h"

namespace mdlshape {

class SpecimenSet {
 public:
  // Part p of specimen i is rows offsets[k] up to offsets[k + 1], where k = i * parts + p. A missing curve
  // has no rows, and a missing loose point is NaN.
  SpecimenSet(const PointsView& points, const OffsetsView& offsets, std::vector<Ends> parts)
      : points_(points), offsets_(offsets), parts_(std::move(parts)) {
    const Index pieces = offsets.size() - 1;
    require(!parts_.empty() && pieces >= 0 && pieces % part_count() == 0 && offsets[0] >= 0 &&
                offsets[pieces] <= points.rows() &&
                (offsets.tail(pieces).array() >= offsets.head(pieces).array()).all(),
            "the offsets do not split the points into parts");
    for (Index i = 1; i < size(); ++i)
      require(loose_points(i) == loose_points(0), "every specimen needs as many loose points as the first");
  }

  Index size() const { return (offsets_.size() - 1) / part_count(); }
  Index part_count() const { return Index(parts_.size()); }
  const std::vector<Ends>& parts() const { return parts_; }

  PointsView vertices(Index i, Index part) const {
    const Index k = i * part_count() + part;
    return points_.middleRows(offsets_[k], offsets_[k + 1] - offsets_[k]);
  }
  bool has(Index i, Index part) const { return vertices(i, part).rows() > 0; }
  Polyline curve(Index i, Index part) const { return {vertices(i, part), parts_[part] == Ends::kClosed}; }

  Index loose_points(Index i) const {
    Index count = 0;
    for (Index part = 0; part < part_count(); ++part)
      count += (parts_[part] == Ends::kPoints) * vertices(i, part).rows();
    return count;
  }

 private:
  PointsView points_;
  OffsetsView offsets_;
  std::vector<Ends> parts_;
};

}  // namespace mdlshape
