#include <map>

#include "bindings/bindings.h"
#include "slide/sliding.h"

namespace mdlshape {
namespace {

Criterion criterion_called(const std::string& name) {
  const std::map<std::string, Criterion> criteria{
      {"none", Criterion::kNone}, {"bending", Criterion::kBending}, {"distance", Criterion::kDistance}};
  require(criteria.count(name) > 0, "there is no sliding called " + name);
  return criteria.at(name);
}

}  // namespace

void bind_slide(py::module_ module) {
  py::class_<SlidingMarks>(module, "SlidingMarks", py::module_local())
      .def(py::init([](std::vector<Index> counts, RowMatrix positions, decltype(SlidingMarks::held) held,
                       Flags counted, Flags mirrored) {
        return SlidingMarks{std::move(counts), std::move(positions), std::move(held), std::move(counted),
                            std::move(mirrored)};
      }));
  module.def(
      "slide_marks",
      [](const SpecimenSet& set, const SlidingMarks& marks, const std::string& criterion,
         PointsView reference, int threads) {
        return slide_marks(set, marks, criterion_called(criterion), reference, python_work(threads, Py_None));
      },
      ReleaseGil());
  module.def(
      "learn_reference",
      [](const SpecimenSet& set, const SlidingMarks& marks, const std::string& criterion, Points mean,
         int threads) {
        return learn_reference(set, marks, criterion_called(criterion), mean, python_work(threads, Py_None));
      },
      ReleaseGil());
}

}  // namespace mdlshape
