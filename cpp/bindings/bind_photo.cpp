#include <pybind11/complex.h>
#include <pybind11/numpy.h>

#include "bindings/bindings.h"
#include "photo/edges.h"
#include "photo/foreground.h"
#include "photo/rulers.h"

namespace mdlshape {

void bind_photo(py::module_ module) {
  using namespace photo;
  py::class_<Pixels>(module, "Pixels", py::module_local())
      .def(py::init([](const py::array_t<std::uint8_t, py::array::c_style>& array) {
             require(array.ndim() == 3 && array.shape(0) > 2 && array.shape(1) > 2 &&
                         (array.shape(2) == 1 || array.shape(2) == 3 || array.shape(2) == 4),
                     "a photograph has rows, columns, and 1, 3 or 4 channels");
             return Pixels{array.data(), int(array.shape(1)), int(array.shape(0)), int(array.shape(2))};
           }),
           "array"_a.noconvert(), py::keep_alive<1, 2>());
  py::class_<Marks>(module, "Marks", py::module_local())
      .def_readonly("first", &Marks::first)
      .def_readonly("last", &Marks::last)
      .def_readonly("divisions", &Marks::divisions)
      .def_readonly("are_squares", &Marks::are_squares)
      .def_readonly("scatter", &Marks::scatter);

  module.def("reduced", reduced, ReleaseGil());
  module.def("blurred", blurred, ReleaseGil());
  module.def("dilated", dilated, ReleaseGil());
  module.def("with_gaps_closed", with_gaps_closed, ReleaseGil());
  module.def(
      "find_foreground",
      [](const Pixels& overview, const decltype(Ground::terms)& terms, const Eigen::Matrix3f& whitening,
         float grain) {
        Foreground found = find_foreground(overview, {terms, whitening, grain});
        return std::tuple(std::move(found.differs), std::move(found.objects));
      },
      ReleaseGil());
  module.def(
      "snap_to_edge",
      [](const Pixels& pixels, PointsView rough, int factor, const Colours& grounds, float grain) {
        Edge edge = snap_to_edge(pixels, rough, factor, grounds, grain);
        return std::tuple(std::move(edge.points), std::move(edge.heights), edge.blur);
      },
      ReleaseGil());
  module.def("straight_directions", straight_directions, ReleaseGil());
  module.def("marks_along", marks_along, ReleaseGil());
  module.def("strip_of", strip_of, ReleaseGil());
}

}  // namespace mdlshape
