#include "bindings/bindings.h"
#include "phylogeny/tree_covariance.h"

namespace mdlshape {

void bind_phylogeny(py::module_ module) {
  using Values = TreeCovariance::Values;
  py::class_<TreeCovariance>(module, "TreeCovariance", py::module_local())
      .def(py::init<std::vector<Index>, Vector, std::vector<Index>>(), "parents"_a, "lengths"_a, "tips"_a)
      .def(
          "solve",
          [](const TreeCovariance& tree, Values values, VectorView shifts, VectorView weights, int threads) {
            return tree.solve(values, shifts, weights, python_work(threads, Py_None));
          },
          "values"_a, "shifts"_a, "weights"_a, "threads"_a, ReleaseGil())
      .def("shared_sums", &TreeCovariance::shared_sums, "values"_a, ReleaseGil())
      .def(
          "permuted_squares",
          [](const TreeCovariance& tree, Values values, TreeCovariance::Orders orders, int threads) {
            return tree.permuted_squares(values, orders, python_work(threads, Py_None));
          },
          "values"_a, "orders"_a, "threads"_a, ReleaseGil());
}

}  // namespace mdlshape
