#include "phylogeny/tree_covariance.h"

#include <catch2/catch.hpp>

namespace mdlshape {
namespace {

// (a:3, (b:1, c:2):2)
TreeCovariance small_tree() { return {{-1, 0, 0, 2, 2}, (Vector(5) << 0, 3, 2, 1, 2).finished(), {1, 3, 4}}; }

TEST_CASE("passes over a tree multiply by its covariance and by the inverse", "[tree_covariance]") {
  const RowMatrix covariance = (RowMatrix(3, 3) << 3, 0, 0, 0, 3, 2, 0, 2, 4).finished();
  const RowMatrix identity = RowMatrix::Identity(3, 3), sums = small_tree().shared_sums(identity);
  CHECK(RowMatrix(sums(std::vector<int>{1, 3, 4}, Eigen::all)).isApprox(covariance));
  const RowMatrix solved = small_tree().solve(identity, Vector::Constant(1, 0.5), Vector::Ones(1), Work());
  CHECK((solved * (covariance + 0.5 * identity)).isApprox(identity));
}

TEST_CASE("a tree whose tips are not its leaves is refused", "[tree_covariance]") {
  CHECK_THROWS_AS(TreeCovariance({-1, 0, 0}, Vector::Ones(3), {0, 1}), std::invalid_argument);
  CHECK_THROWS_AS(TreeCovariance({-1, 0, 0}, Vector::Ones(3), {1}), std::invalid_argument);
}

}  // namespace
}  // namespace mdlshape
