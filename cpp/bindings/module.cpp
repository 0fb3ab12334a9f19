#include <chrono>
#include <stdexcept>

#include "bindings/bindings.h"

namespace mdlshape {

Work python_work(int threads, py::handle progress) {
  using Clock = std::chrono::steady_clock;
  require(progress.is_none() || PyCallable_Check(progress.ptr()),
          "progress must be a function of the fraction done");
  return Work(threads, [progress, last = Clock::now()](double fraction) mutable {
    if (Clock::now() - last < std::chrono::milliseconds(100)) return;
    py::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    if (!progress.is_none()) progress(fraction);
    last = Clock::now();
  });
}

}  // namespace mdlshape

PYBIND11_MODULE(MDLSHAPE_MODULE, module) {
  using namespace mdlshape;
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      if (thrown) std::rethrow_exception(thrown);
    } catch (const std::invalid_argument& error) {
      py::set_error(py::module_::import("mdlshape.errors").attr("InputError"), error.what());
    }
  });
  module.attr("version") = MDLSHAPE_VERSION;
  module.attr("instructions") = Eigen::SimdInstructionSetsInUse();
  bind_geometry(module.def_submodule("geometry"));
  bind_mdl(module.def_submodule("mdl"));
  bind_slide(module.def_submodule("slide"));
  bind_published(module.def_submodule("published"));
  bind_match(module.def_submodule("match"));
  bind_warp(module.def_submodule("warp"));
  bind_find(module.def_submodule("find"));
  bind_trees(module.def_submodule("trees"));
  bind_cluster(module.def_submodule("cluster"));
  bind_phylogeny(module.def_submodule("phylogeny"));
  bind_photo(module.def_submodule("photo"));
}
