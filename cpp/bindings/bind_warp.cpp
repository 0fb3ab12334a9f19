#include "bindings/bindings.h"

namespace mdlshape {

void bind_warp(py::module_) {}

}  // namespace mdlshape
