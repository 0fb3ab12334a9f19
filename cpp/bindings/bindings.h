// What the files of the private Python module share. Bindings convert and release the GIL, nothing else.
#pragma once

#include <pybind11/eigen.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "support/work.h"

namespace mdlshape {

namespace py = pybind11;
using namespace pybind11::literals;
using TableView = const Eigen::Ref<const RowMatrix>&;
using ReleaseGil = py::call_guard<py::gil_scoped_release>;

// Work that calls `progress(fraction)`, unless that is None, and lets Ctrl-C through, some ten times a
// second. `progress` must outlive the result. The GIL need not be held.
Work python_work(int threads, py::handle progress);

void bind_geometry(py::module_ module);
void bind_mdl(py::module_ module);
void bind_slide(py::module_ module);
void bind_published(py::module_ module);
void bind_match(py::module_ module);
void bind_warp(py::module_ module);
void bind_find(py::module_ module);
void bind_trees(py::module_ module);
void bind_cluster(py::module_ module);
void bind_phylogeny(py::module_ module);
void bind_photo(py::module_ module);

}  // namespace mdlshape
