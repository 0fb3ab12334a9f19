#include "bindings/bindings.h"

namespace mdlshape {

void bind_geometry(py::module_) {}

}  // namespace mdlshape
