// Many outlines in one array of points. The set is a view: the arrays must outlive it.
#pragma once

#include <cstdint>

#include "geometry/polyline.h"

namespace mdlshape {

using Offsets = Eigen::Matrix<std::int64_t, Eigen::Dynamic, 1>;
using OffsetsView = Eigen::Ref<const Offsets>;

class OutlineSet {
 public:
  // Outlines to a thread at a time, for work that is linear in their vertices.
  static constexpr Index kBlock = 128;

  // Outline i is rows offsets[i] up to offsets[i + 1].
  OutlineSet(const PointsView& points, const OffsetsView& offsets, bool closed)
      : points_(points), offsets_(offsets), closed_(closed) {
    require(size() >= 0 && offsets[0] >= 0 && offsets[size()] <= points.rows() &&
                (offsets.tail(size()).array() > offsets.head(size()).array()).all(),
            "the offsets do not split the points into outlines");
  }

  Index size() const { return offsets_.size() - 1; }
  bool closed() const { return closed_; }
  PointsView vertices(Index i) const {
    return points_.middleRows(offsets_[i], offsets_[i + 1] - offsets_[i]);
  }
  Polyline operator[](Index i) const { return Polyline(vertices(i), closed_); }

  // Between the vertices as given, without a closing edge.
  Eigen::ArrayXd edge_lengths(Index i) const {
    const Index edges = offsets_[i + 1] - offsets_[i] - 1;
    return (points_.middleRows(offsets_[i] + 1, edges) - points_.middleRows(offsets_[i], edges))
        .rowwise()
        .norm();
  }

 private:
  PointsView points_;
  OffsetsView offsets_;
  bool closed_;
};

}  // namespace mdlshape
