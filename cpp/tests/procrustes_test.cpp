#include "geometry/procrustes.h"

#include "tests/check.h"
#include "tests/outlines.h"

using namespace mdlshape;

TEST(copies_in_any_pose_align_exactly) {
  const Vector shape = shape_of(test::Blobs(1).points);
  Matrix shapes = Matrix::Constant(shape.size(), 3, 7);
  for (Index i = 0; i < 3; ++i)
    add_multiple(shapes.col(i), std::polar(1.0 + double(i), 2.0 * double(i)), shape);
  const Vector mean = align(shapes);
  CHECK_NEAR((shapes.colwise() - mean).norm(), 0, 1e-12);
}

TEST(the_mean_is_the_average_of_the_fits_to_it) {
  const test::Blobs blobs(9);
  Matrix shapes(2 * blobs.kPoints, 9);
  for (Index i = 0; i < 9; ++i) shapes.col(i) = shape_of(blobs.set(true).vertices(i));
  const Vector mean = align(shapes);
  CHECK_NEAR((shapes.rowwise().sum().normalized() - mean).norm(), 0, 1e-9);
}
