#include "bindings/bindings.h"

namespace mdlshape {

void bind_match(py::module_) {}

}  // namespace mdlshape
