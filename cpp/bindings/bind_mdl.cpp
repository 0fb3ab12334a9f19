#include "bindings/bindings.h"

namespace mdlshape {

void bind_mdl(py::module_) {}

}  // namespace mdlshape
