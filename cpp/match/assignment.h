// The linear assignment problem, by shortest augmenting paths (Jonker and Volgenant 1987).
#pragma once

#include <vector>

#include "support/types.h"

namespace mdlshape {

// Gives each column a row of its own, so that the sum of their costs is least. There must be no fewer rows
// than columns, and the costs must be finite.
std::vector<int> assign_columns(const Eigen::MatrixXf& costs);

}  // namespace mdlshape
