// Checks of a model that comes from outside, such as from a file that may be damaged.
#pragma once

#include "support/types.h"

namespace mdlshape {

inline void require_of_model(bool condition) {
  require(condition, "the parts of the model do not fit together");
}

template <class Array>
void require_array(const Array& array, Index rows, Index columns = 1) {
  require_of_model(array.rows() == rows && array.cols() == columns && (array.array().abs() < 1e30f).all());
}

}  // namespace mdlshape
