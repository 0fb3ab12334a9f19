#include "bindings/bindings.h"

namespace mdlshape {

void bind_cluster(py::module_) {}

}  // namespace mdlshape
