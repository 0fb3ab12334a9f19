#include "match/assignment.h"

#include <algorithm>

namespace mdlshape {

std::vector<int> assign_columns(const Eigen::MatrixXf& costs) {
  require(costs.rows() >= costs.cols() && costs.allFinite(), "assignment needs finite costs and enough rows");
  constexpr float kFar = 1e30f;
  const int rows = int(costs.rows()), columns = int(costs.cols());
  std::vector<int> row_of(columns, -1), column_of(rows, -1), reached_from(rows);
  std::vector<std::pair<int, float>> scanned;
  Eigen::ArrayXf prices = Eigen::ArrayXf::Zero(rows), distances(rows), tolls(rows);

  for (int start = 0; start < columns; ++start) {
    // Dijkstra's search for a free row. A scanned row gets a toll that keeps it out of the search.
    distances.setConstant(kFar);
    tolls = prices;
    scanned.clear();
    int row = -1;
    float reach = 0;
    for (int column = start; column >= 0; column = column_of[row]) {
      const float base = row < 0 ? 0 : reach - costs(row, column) - prices[row];
      const float *cost = &costs(0, column), *toll = tolls.data();
      float* distance = distances.data();
      int* from = reached_from.data();
      for (int i = 0; i < rows; ++i) {
        const float through = base + cost[i] + toll[i];
        from[i] += (column - from[i]) * int(through < distance[i]);
        distance[i] = std::min(distance[i], through);
      }
      reach = distances.minCoeff();
      // Of equally near rows, such as the dummies, a free one ends the search.
      row = int(std::find(distance, distance + rows, reach) - distance);
      for (int i = row; i < rows && distance[i] == reach && column_of[row] >= 0; ++i) row = i;
      scanned.emplace_back(row, reach);
      distances[row] = kFar, tolls[row] = 2 * kFar;
    }
    for (const auto& [i, distance] : scanned) prices[i] += reach - distance;
    while (row >= 0) {
      column_of[row] = reached_from[row];
      std::swap(row, row_of[column_of[row]]);
    }
  }
  return row_of;
}

}  // namespace mdlshape
