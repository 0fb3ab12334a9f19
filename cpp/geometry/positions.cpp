#include "geometry/positions.h"

#include <cmath>
#include <numeric>

namespace mdlshape {

RowMatrix points_at(const OutlineSet& outlines, const Eigen::Ref<const RowMatrix>& positions,
                    const Work& work) {
  require(positions.rows() == outlines.size(), "there must be a row of positions for each outline");
  RowMatrix points(positions.rows(), 2 * positions.cols());
  work.for_blocks(outlines.size(), OutlineSet::kBlock, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      Points::Map(points.row(i).data(), positions.cols(), 2) = outlines[i].at(positions.row(i).transpose());
    }
  });
  return points;
}

RowMatrix positions_of(const OutlineSet& outlines, const Eigen::Ref<const RowMatrix>& points,
                       const Work& work) {
  require(points.rows() == outlines.size(), "there must be a row of points for each outline");
  RowMatrix positions = RowMatrix::Constant(points.rows(), points.cols() / 2, NAN);
  work.for_blocks(outlines.size(), OutlineSet::kBlock, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      if (points.row(i).array().isNaN().all()) continue;
      const Polyline outline = outlines[i];
      for (Index k = 0; k < positions.cols(); ++k) {
        const Complex point(points(i, 2 * k), points(i, 2 * k + 1));
        if (!std::isnan(squared(point))) positions(i, k) = outline.locate(point);
      }
    }
  });
  return positions;
}

RowMatrix vertex_positions(const OutlineSet& outlines, const Eigen::Ref<const RowMatrix>& indices) {
  require(indices.rows() == outlines.size(), "there must be a row of vertices for each outline");
  RowMatrix positions = indices;
  for (Index i = 0; i < outlines.size(); ++i) {
    if (indices.row(i).array().isNaN().all()) continue;
    Eigen::ArrayXd arcs = outlines.edge_lengths(i);
    std::partial_sum(arcs.begin(), arcs.end(), arcs.begin());
    const double total = outlines[i].length();
    for (double& value : positions.row(i)) {
      if (std::isnan(value)) continue;
      require(value >= 0 && value <= double(arcs.size() + outlines.closed()),
              "a vertex index is out of range");
      const Index vertex = Index(value);
      value = vertex == 0 ? 0 : vertex > arcs.size() ? 1 : std::min(arcs[vertex - 1] / total, 1.0);
    }
  }
  return positions;
}

}  // namespace mdlshape
