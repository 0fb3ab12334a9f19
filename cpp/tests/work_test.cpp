#include "support/work.h"

#include <algorithm>
#include <vector>

#include "tests/check.h"

using namespace mdlshape;

TEST(blocks_cover_every_index_once) {
  for (int threads : {1, 2, 5}) {
    std::vector<int> visits(103);
    Work(threads).for_blocks(103, 10, [&](Index begin, Index end) {
      for (Index i = begin; i < end; ++i) ++visits[i];
    });
    CHECK(std::count(visits.begin(), visits.end(), 1) == 103);
  }
}

TEST(an_error_on_any_thread_reaches_the_caller) {
  CHECK_REFUSED(Work(3).for_blocks(100, 1, [](Index begin, Index) { require(begin != 57, "bad"); }));
}

TEST(a_part_reports_within_its_range) {
  double heard = 0;
  const Work work(1, [&](double fraction) { heard = fraction; });
  work.part(0.5, 0.7).report(0.5);
  CHECK_NEAR(heard, 0.6, 1e-15);
}
