#include "slide/sliding.h"

#include <catch2/catch.hpp>

#include "slide/bending.h"
#include "tests/outlines.h"

using namespace mdlshape;
using Catch::WithinAbs;

namespace {

constexpr Index kMarks = 24;

SlidingMarks uneven_marks(Index specimens) {
  SlidingMarks marks{{kMarks},
                     RowMatrix(specimens, kMarks),
                     {},
                     Flags::Constant(kMarks, true),
                     Flags::Constant(specimens, false)};
  marks.positions.rowwise() = Eigen::RowVectorXd::LinSpaced(kMarks, 0.1, 0.9).array().square().matrix();
  marks.held.setConstant(specimens, kMarks, false);
  return marks;
}

}  // namespace

TEST_CASE("an affine map has no bending energy and any other has some", "[sliding]") {
  Eigen::VectorXcd reference(5);
  reference << Complex(0, 0), Complex(2, 0), Complex(2, 1), Complex(0, 1), Complex(0.7, 0.4);
  const Matrix bending = bending_matrix(reference);
  Vector x = 3 * reference.real() - 2 * reference.imag() + Vector::Ones(5);
  CHECK_THAT(x.dot(bending * x), WithinAbs(0, 1e-12));
  x[4] += 0.1;
  CHECK(x.dot(bending * x) > 1e-4);
}

TEST_CASE("marks are spaced evenly between those that are held", "[sliding]") {
  const test::Blobs blobs(2);
  SlidingMarks marks = uneven_marks(2);
  marks.held(1, 6) = marks.held(1, 10) = true;
  const RowMatrix even =
      slide_marks(blobs.specimens({Ends::kClosed}), marks, Criterion::kNone, Points(), Work());
  CHECK_THAT(even(0, 12), WithinAbs(marks.positions(0, 0) + 0.5, 1e-12));
  CHECK(even(1, 6) == marks.positions(1, 6));
  CHECK_THAT(even(1, 8), WithinAbs((even(1, 6) + even(1, 10)) / 2, 1e-12));
}

TEST_CASE("threads change no bit of sliding", "[sliding]") {
  const test::Blobs blobs(40, 0.8);
  const SpecimenSet set = blobs.specimens({Ends::kFixed});
  const SlidingMarks marks = uneven_marks(40);
  const Points first = blobs.set(false)[0].at(Vector::LinSpaced(kMarks, 0.01, 0.81));
  for (Criterion criterion : {Criterion::kBending, Criterion::kDistance}) {
    const Points reference = learn_reference(set, marks, criterion, first, Work(1));
    CHECK(reference == learn_reference(set, marks, criterion, first, Work(3)));
    const RowMatrix slid = slide_marks(set, marks, criterion, reference, Work(1));
    CHECK(slid == slide_marks(set, marks, criterion, reference, Work(3)));
    CHECK((slid.rightCols(kMarks - 1).array() > slid.leftCols(kMarks - 1).array()).all());
  }
}
