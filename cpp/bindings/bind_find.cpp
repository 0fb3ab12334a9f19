#include "bindings/bindings.h"

namespace mdlshape {

void bind_find(py::module_) {}

}  // namespace mdlshape
