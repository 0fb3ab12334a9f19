#include "mdl/correspond.h"

#include "tests/check.h"
#include "tests/outlines.h"

using namespace mdlshape;

namespace {

const CorrespondOptions kOptions{{}, {32}, 0.003, 100, 70, 40};

Annotations none(Index specimens, size_t curves = 1) {
  return {std::vector(curves, RowMatrix(specimens, 0))};
}

}  // namespace

TEST(an_outline_traced_backwards_from_elsewhere_gets_the_same_marks) {
  test::Blobs blobs(8);
  const auto fit = [&] {
    return correspond(blobs.specimens({Ends::kClosed}), none(8), kOptions, Work()).placement;
  };
  const Points before = blobs.set(true)[0].at(fit().positions.row(0).transpose());
  blobs.points.topRows(31).colwise().reverseInPlace();
  blobs.points.middleRows(31, blobs.kPoints - 31).colwise().reverseInPlace();
  const Placement after = fit();
  CHECK_NEAR((blobs.set(true)[0].at(after.positions.row(0).transpose()) - before).norm(), 0, 1e-9);
  CHECK(after.flags[0] == kIsReversed && after.flags.sum() == kIsReversed);
}

TEST(threads_change_no_bit_of_learning_or_placing) {
  for (const std::vector<Ends>& parts :
       {std::vector{Ends::kClosed}, std::vector{Ends::kFree, Ends::kFixed}}) {
    const double turn = parts[0] == Ends::kClosed ? 1 : 0.8;
    const test::Blobs blobs(140, turn), others(170, turn);
    const SpecimenSet set = blobs.specimens(parts), unseen = others.specimens(parts);
    CorrespondOptions options = kOptions;
    options.steps.resize(parts.size(), 11);
    const Correspondence one = correspond(set, none(set.size(), parts.size()), options, Work(1));
    const Correspondence three = correspond(set, none(set.size(), parts.size()), options, Work(3));
    CHECK(one.placement.positions == three.placement.positions && one.descent.costs == three.descent.costs);
    const Annotations unknown = none(unseen.size(), parts.size());
    CHECK(place_marks(unseen, unknown, one.atlas, Work(1)).positions ==
          place_marks(unseen, unknown, one.atlas, Work(3)).positions);
  }
}

TEST(a_landmark_gets_a_mark_of_its_own_whatever_the_number_of_marks) {
  const test::Blobs blobs(6, 0.8);
  RowMatrix landmarks = RowMatrix::Constant(6, 2, NAN);
  landmarks.row(4) << 0.7, 0.31;
  for (Index steps : {5, 23, 32, 100}) {
    CorrespondOptions options = kOptions;
    options.steps = {steps};
    const Correspondence found = correspond(blobs.specimens({Ends::kFixed}), {{landmarks}}, options, Work());
    for (Index l : {0, 1})
      CHECK_NEAR(found.placement.positions(4, found.atlas.curves[0].landmark_marks()[l]), landmarks(4, l),
                 1e-12);
  }
}

TEST(a_missing_curve_has_no_positions_and_the_rest_of_its_specimen_has) {
  test::Blobs blobs(20);
  blobs.offsets[19] = blobs.offsets[20] = blobs.offsets[18] + blobs.kPoints;
  CorrespondOptions options = kOptions;
  options.steps = {8, 8};
  const RowMatrix positions =
      correspond(blobs.specimens({Ends::kClosed, Ends::kClosed}), none(10, 2), options, Work())
          .placement.positions;
  CHECK(positions.array().isNaN().count() == 8 && positions.row(9).tail(8).array().isNaN().all());
}

TEST(a_damaged_atlas_is_refused) {
  const test::Blobs blobs(4);
  Atlas atlas = correspond(blobs.specimens({Ends::kClosed}), none(4), kOptions, Work()).atlas;
  atlas.check();
  atlas.statistics.shape.centre.conservativeResize(5);
  CHECK_REFUSED(atlas.check());
}
