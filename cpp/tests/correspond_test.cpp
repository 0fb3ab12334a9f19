#include "mdl/correspond.h"

#include "tests/check.h"
#include "tests/outlines.h"

using namespace mdlshape;

namespace {

CorrespondOptions options_for(Ends ends) { return {{ends, false, false}, 32, 0.003, 100, 70, 40}; }

}  // namespace

TEST(an_outline_traced_backwards_from_elsewhere_gets_the_same_marks) {
  test::Blobs blobs(8);
  const RowMatrix none(8, 0);
  const Points before =
      blobs.set(true)[0].at(correspond(blobs.set(true), none, options_for(Ends::kClosed), Work())
                                .placement.positions.row(0)
                                .transpose());
  blobs.points.topRows(31).colwise().reverseInPlace();
  blobs.points.middleRows(31, blobs.kPoints - 31).colwise().reverseInPlace();
  const Learned after = correspond(blobs.set(true), none, options_for(Ends::kClosed), Work());
  CHECK_NEAR((blobs.set(true)[0].at(after.placement.positions.row(0).transpose()) - before).norm(), 0, 1e-9);
  CHECK(after.placement.flags[0] == kIsReversed && after.placement.flags.sum() == kIsReversed);
}

TEST(threads_change_no_bit_of_learning_or_placing) {
  for (Ends ends : {Ends::kClosed, Ends::kFree}) {
    const bool closed = ends == Ends::kClosed;
    const test::Blobs blobs(140, closed ? 1 : 0.8), others(170, closed ? 1 : 0.8);
    const Learned one = correspond(blobs.set(closed), RowMatrix(140, 0), options_for(ends), Work(1));
    const Learned three = correspond(blobs.set(closed), RowMatrix(140, 0), options_for(ends), Work(3));
    CHECK(one.placement.positions == three.placement.positions && one.descent.costs == three.descent.costs);
    CHECK(place_marks(others.set(closed), RowMatrix(170, 0), one.guide, Work(1)).positions ==
          place_marks(others.set(closed), RowMatrix(170, 0), one.guide, Work(3)).positions);
  }
}

TEST(a_landmark_gets_a_mark_of_its_own) {
  const test::Blobs blobs(6, 0.8);
  RowMatrix landmarks = RowMatrix::Constant(6, 2, NAN);
  landmarks.row(4) << 0.7, 0.31;
  const Learned learned = correspond(blobs.set(false), landmarks, options_for(Ends::kFixed), Work());
  for (Index l : {0, 1})
    CHECK_NEAR(learned.placement.positions(4, learned.guide.landmark_marks()[l]), landmarks(4, l), 1e-12);
}

TEST(a_damaged_guide_is_refused) {
  const test::Blobs blobs(4);
  Guide guide = correspond(blobs.set(true), RowMatrix(4, 0), options_for(Ends::kClosed), Work()).guide;
  guide.summary.shape.centre.conservativeResize(5);
  CHECK_REFUSED(place_marks(blobs.set(true), RowMatrix(4, 0), guide, Work()));
}
