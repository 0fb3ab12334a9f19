#include "bindings/bindings.h"
#include "geometry/procrustes.h"
#include "geometry/survey.h"

namespace mdlshape {

void bind_geometry(py::module_ module) {
  using Rows = const Eigen::Ref<const RowMatrix>&;
  py::class_<OutlineSet>(module, "OutlineSet", py::module_local())
      .def(py::init<const PointsView&, const OffsetsView&, bool>(), "points"_a.noconvert(),
           "offsets"_a.noconvert(), "closed"_a, py::keep_alive<1, 2>(), py::keep_alive<1, 3>())
      .def(
          "survey",
          [](const OutlineSet& set, int threads) { return survey(set, python_work(threads, Py_None)); },
          ReleaseGil())
      .def(
          "points_at",
          [](const OutlineSet& set, Rows positions, int threads) {
            return points_at(set, positions, python_work(threads, Py_None));
          },
          ReleaseGil())
      .def(
          "positions_of",
          [](const OutlineSet& set, Rows points, int threads) {
            return positions_of(set, points, python_work(threads, Py_None));
          },
          ReleaseGil())
      .def("vertex_positions", &vertex_positions, ReleaseGil());

  module.def("find_mean", [](Rows marks) { return mean_of_marks(marks); }, ReleaseGil());
  module.def("fit_marks", [](Rows marks, PointsView mean) { return fit_marks(marks, mean); }, ReleaseGil());
}

}  // namespace mdlshape
