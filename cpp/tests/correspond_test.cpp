#include "mdl/correspond.h"

#include <catch2/catch.hpp>

#include "tests/outlines.h"

using namespace mdlshape;
using Catch::WithinAbs;

namespace {

const CorrespondOptions kOptions{{}, {32}, 0.003, 100, 70, 40};

Annotations none(Index specimens, size_t curves = 1) {
  return {std::vector(curves, RowMatrix(specimens, 0))};
}

}  // namespace

TEST_CASE("an outline traced backwards from elsewhere gets the same marks", "[correspond]") {
  test::Blobs blobs(8);
  const auto fit = [&] {
    return correspond(blobs.specimens({Ends::kClosed}), none(8), kOptions, Work()).placement;
  };
  const Points before = blobs.set(true)[0].at(fit().positions.row(0).transpose());
  blobs.points.topRows(31).colwise().reverseInPlace();
  blobs.points.middleRows(31, blobs.kPoints - 31).colwise().reverseInPlace();
  const Placement after = fit();
  CHECK_THAT((blobs.set(true)[0].at(after.positions.row(0).transpose()) - before).norm(), WithinAbs(0, 1e-9));
  CHECK(after.flags[0] == kIsReversed);
  CHECK(after.flags.sum() == kIsReversed);
}

TEST_CASE("threads change no bit of learning or placing", "[correspond]") {
  for (const std::vector<Ends>& parts :
       {std::vector{Ends::kClosed}, std::vector{Ends::kFree, Ends::kFixed}}) {
    const double turn = parts[0] == Ends::kClosed ? 1 : 0.8;
    const test::Blobs blobs(140, turn), others(170, turn);
    const SpecimenSet set = blobs.specimens(parts), unseen = others.specimens(parts);
    CorrespondOptions options = kOptions;
    options.steps.resize(parts.size(), 11);
    const Correspondence one = correspond(set, none(set.size(), parts.size()), options, Work(1));
    const Correspondence three = correspond(set, none(set.size(), parts.size()), options, Work(3));
    CHECK(one.placement.positions == three.placement.positions);
    CHECK(one.summary.costs == three.summary.costs);
    const Annotations unknown = none(unseen.size(), parts.size());
    CHECK(place_marks(unseen, unknown, one.atlas, Work(1)).positions ==
          place_marks(unseen, unknown, one.atlas, Work(3)).positions);
  }
}

TEST_CASE("the specimens of a set get the marks that they would get as new ones", "[correspond]") {
  const test::Blobs blobs(12);
  const SpecimenSet set = blobs.specimens({Ends::kClosed});
  const Correspondence found = correspond(set, none(12), kOptions, Work());
  CHECK(found.placement.positions == place_marks(set, none(12), found.atlas, Work()).positions);
}

TEST_CASE("a landmark gets a mark of its own whatever the number of marks", "[correspond]") {
  const test::Blobs blobs(6, 0.8);
  RowMatrix landmarks = RowMatrix::Constant(6, 2, NAN);
  landmarks.row(4) << 0.7, 0.31;
  for (Index steps : {5, 23, 32, 100}) {
    CorrespondOptions options = kOptions;
    options.steps = {steps};
    const Correspondence found = correspond(blobs.specimens({Ends::kFixed}), {{landmarks}}, options, Work());
    for (Index l : {0, 1})
      CHECK_THAT(found.placement.positions(4, found.atlas.curves[0].landmark_marks()[l]),
                 WithinAbs(landmarks(4, l), 1e-12));
  }
}

TEST_CASE("a missing curve has no positions and the rest of its specimen has", "[correspond]") {
  test::Blobs blobs(20);
  blobs.offsets[19] = blobs.offsets[20] = blobs.offsets[18] + blobs.kPoints;
  CorrespondOptions options = kOptions;
  options.steps = {8, 8};
  const RowMatrix positions =
      correspond(blobs.specimens({Ends::kClosed, Ends::kClosed}), none(10, 2), options, Work())
          .placement.positions;
  CHECK(positions.array().isNaN().count() == 8);
  CHECK(positions.row(9).tail(8).array().isNaN().all());
}

TEST_CASE("a damaged atlas is refused", "[correspond]") {
  const test::Blobs blobs(4);
  Atlas atlas = correspond(blobs.specimens({Ends::kClosed}), none(4), kOptions, Work()).atlas;
  atlas.check();
  atlas.statistics.shape.centre.conservativeResize(5);
  CHECK_THROWS_AS(atlas.check(), std::invalid_argument);
}
