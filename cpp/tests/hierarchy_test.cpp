#include "mdl/hierarchy.h"

#include "tests/check.h"

using namespace mdlshape;

TEST(the_even_nodes_are_the_published_ones) {
  CHECK(Hierarchy::even_nodes(Ends::kFree, 64, 8) == std::vector<Index>{32, 64, 65, 16, 48, 8, 24, 40, 56});
  CHECK(Hierarchy::even_nodes(Ends::kFixed, 4, 8) == std::vector<Index>{2, 1, 3});
}

TEST(a_parameter_is_a_fraction_of_the_arc_between_the_parents) {
  const Hierarchy hierarchy(Ends::kFree, 8, {2, 9, 4, 8});
  const RowMatrix parameters = (RowMatrix(1, 4) << 0.25, 0.1, 0.5, 0.3).finished();
  const RowMatrix expected =
      (RowMatrix(1, 9) << 0.1, 0.1375, 0.175, 0.2875, 0.4, 0.475, 0.55, 0.625, 0.7).finished();
  CHECK_NEAR((hierarchy.positions_from(parameters) - expected).norm(), 0, 1e-15);
  CHECK_NEAR((hierarchy.parameters_from(expected) - parameters).norm(), 0, 1e-15);
}

TEST(an_invalid_list_of_nodes_is_refused) {
  CHECK_REFUSED(Hierarchy(Ends::kFixed, 64, {32, 8}));
  CHECK_REFUSED(Hierarchy(Ends::kFixed, 64, {32, 64}));
  CHECK_REFUSED(Hierarchy(Ends::kFixed, 64, {32, 32}));
  CHECK_REFUSED(Hierarchy(Ends::kClosed, 64, {32}));
  CHECK_REFUSED(Hierarchy(Ends::kFixed, 48, {24}));
}
