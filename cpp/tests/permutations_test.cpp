#include "cluster/permutations.h"

#include "tests/check.h"

using namespace mdlshape;

TEST(every_way_to_pair_four_samples_is_dealt_equally_often) {
  RowMatrix values(4, 1);
  values << -3, -1, 1, 3;
  const Rows groups{{0, 0, 1, 1}};
  const Vector weights = Vector::Constant(4, std::sqrt(0.5));
  const Vector explained = explained_by_chance(values, groups, weights, 6000, 1);
  CHECK_NEAR(explained[0], 16, 1e-12);
  for (double value : {0, 4, 16})
    CHECK_NEAR(double(((explained.array() - value).abs() < 1e-9).count()), 2000, 130);
  CHECK(explained == explained_by_chance(values, groups, weights, 6000, 1, Work(3)));
  CHECK_REFUSED(explained_by_chance(values, Rows{{0, 0, 1, 4}}, weights, 9, 1));
}
