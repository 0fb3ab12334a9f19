#include "cluster/samples.h"

#include <algorithm>

namespace mdlshape {
namespace {

// Leaves the `count` smallest values at the front, and spoils the rest.
void bring_smallest_forward(Eigen::ArrayXd& values, Index count) {
  Index kept = values.size();
  if (const Index lanes = 2 * count; 2 * lanes <= kept) {
    // The least values of `count` lanes are different entries, so the largest of them bounds those sought.
    Vector least = values.head(lanes);
    for (Index at = lanes; at + lanes <= kept; at += lanes)
      least = least.cwiseMin(values.segment(at, lanes).matrix());
    std::nth_element(least.data(), least.data() + count - 1, least.data() + lanes);
    const double bound = least[count - 1];
    kept = 0;
    for (const double value : values) {
      values[kept] = value;
      kept += value <= bound;
    }
  }
  std::nth_element(values.data(), values.data() + count, values.data() + kept);
}

}  // namespace

void SampleTable::check(const RowsView& rows) const {
  require(table.cols() > 0, "the samples have no coordinates");
  require(!holds_distances || table.cols() == size(), "a distance matrix must be square");
  require((rows.array() >= 0 && rows.array() < size()).all(), "a row number is out of range");
}

Vector mean_distance_to_nearest(const SampleTable& samples, const RowsView& references, Index count,
                                const Work& work) {
  samples.check(references);
  require(1 <= count && count <= references.size(), "there are too few references");
  // One column for each coordinate, so that the distances to all references vectorise.
  Eigen::ArrayXXd columns(references.size(), samples.holds_distances ? 0 : samples.table.cols());
  for (Index r = 0; r < columns.rows(); ++r) {
    for (Index c = 0; c < columns.cols(); ++c) columns(r, c) = samples.table(references[r], c);
  }

  Vector means(samples.size());
  work.for_blocks(samples.size(), 256, [&](Index begin, Index end) {
    Eigen::ArrayXd squares(references.size());
    for (Index i = begin; i < end; ++i) {
      const auto row = samples.table.row(i);
      if (samples.holds_distances) {
        for (Index r = 0; r < squares.size(); ++r) squares[r] = row[references[r]] * row[references[r]];
      } else {
        squares.setZero();
        for (Index c = 0; c < columns.cols(); ++c) squares += (columns.col(c) - row[c]).square();
      }
      bring_smallest_forward(squares, count);
      means[i] = squares.head(count).sqrt().mean();
    }
  });
  return means;
}

}  // namespace mdlshape
