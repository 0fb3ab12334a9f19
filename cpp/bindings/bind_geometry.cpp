#include "bindings/bindings.h"
#include "geometry/outline_distance.h"
#include "geometry/positions.h"
#include "geometry/procrustes.h"
#include "geometry/survey.h"

namespace mdlshape {

void bind_geometry(py::module_ module) {
  py::class_<OutlineSet>(module, "OutlineSet", py::module_local())
      .def(py::init<const PointsView&, const OffsetsView&, bool>(), "points"_a.noconvert(),
           "offsets"_a.noconvert(), "closed"_a, py::keep_alive<1, 2>(), py::keep_alive<1, 3>())
      .def(
          "survey",
          [](const OutlineSet& set, int threads) { return survey(set, python_work(threads, Py_None)); },
          ReleaseGil())
      .def(
          "shape_hashes",
          [](const OutlineSet& set, int threads) { return shape_hashes(set, python_work(threads, Py_None)); },
          ReleaseGil())
      .def(
          "points_at",
          [](const OutlineSet& set, TableView positions, int threads) {
            return points_at(set, positions, python_work(threads, Py_None));
          },
          ReleaseGil())
      .def(
          "positions_of",
          [](const OutlineSet& set, TableView points, int threads) {
            return positions_of(set, points, python_work(threads, Py_None));
          },
          ReleaseGil())
      .def("vertex_positions", &vertex_positions, ReleaseGil());

  module.def(
      "fit_marks", [](TableView marks, PointsView mean) { return fit_marks(marks, mean); }, ReleaseGil());

  module.def(
      "missed_by_marks",
      [](const OutlineSet& outlines, PositionsView positions, int threads) {
        return missed_by_marks(outlines, positions, python_work(threads, Py_None));
      },
      "outlines"_a, "positions"_a, "threads"_a, ReleaseGil());
  module.def("marked_stretches", marked_stretches, "outlines"_a, "positions"_a, "count"_a, ReleaseGil());
  module.def(
      "distances_to_outlines",
      [](const OutlineSet& shapes, const OutlineSet& outlines, bool paired, int threads) {
        return distances_to_outlines(shapes, outlines, paired, python_work(threads, Py_None));
      },
      "shapes"_a, "outlines"_a, "paired"_a, "threads"_a, ReleaseGil());
}

}  // namespace mdlshape
