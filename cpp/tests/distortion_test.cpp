#include "warp/distortion.h"

#include "tests/check.h"
#include "warp/mesh_energy.h"

using namespace mdlshape;

namespace {

const BrownianDensity kDensity{1.5, 0.25};
const Linear kJacobians[] = {{{1.1, 0.2}, {0.1, -0.05}}, {{-0.2, 0.3}, {0.1, 0.3}}, {{4, -3}, {0, 0}}};

Linear nudged(Linear jacobian, int k, double step) {
  (k < 2 ? jacobian.p : jacobian.q) += k % 2 ? Complex(0, step) : Complex(step);
  return jacobian;
}

}  // namespace

TEST(the_brownian_density_is_the_same_for_the_inverse_warp) {
  CHECK_NEAR(kDensity({}), 0, 1e-15);
  for (const Linear& jacobian : kJacobians) {
    CHECK_NEAR(kDensity(jacobian.inverse()) * jacobian.determinant(), kDensity(jacobian), 1e-10);
  }
  CHECK(std::isinf(kDensity({1, 2})));
}

TEST(the_brownian_gradient_agrees_with_differences) {
  Eigen::Vector4d gradient;
  Eigen::Matrix4d hessian;
  for (const Linear& jacobian : kJacobians) {
    kDensity.derivatives(jacobian, gradient, hessian);
    for (int k = 0; k < 4; ++k) {
      const double slope =
          (kDensity(nudged(jacobian, k, 1e-6)) - kDensity(nudged(jacobian, k, -1e-6))) / 2e-6;
      CHECK_NEAR(gradient[k], slope, 1e-6 * (1 + std::abs(slope)));
    }
  }
}

TEST(the_brownian_hessian_is_exact_where_nothing_turns_and_it_is_convex) {
  const Linear jacobian{1.2, {0.1, 0.05}};
  Eigen::Vector4d gradient, ahead;
  Eigen::Matrix4d hessian, unused;
  kDensity.derivatives(jacobian, gradient, hessian);
  for (int k = 0; k < 4; ++k) {
    kDensity.derivatives(nudged(jacobian, k, 1e-7), ahead, unused);
    CHECK_NEAR(((ahead - gradient) / 1e-7 - hessian.col(k)).norm(), 0, 1e-4);
  }
}

TEST(a_meshs_newton_step_has_the_slope_that_it_claims) {
  DeformedMesh mesh{Points(6, 2), Points(6, 2), Triangles(6, 3), 4};
  mesh.rest << -2, -2, 2, -2, 2, 2, -2, 2, -1, 0, 1, 0;
  mesh.triangles << 0, 1, 4, 1, 5, 4, 1, 2, 5, 2, 3, 5, 3, 4, 5, 3, 0, 4;
  mesh.deformed = mesh.rest;
  // The landmarks are on their way past each other, and near enough to repel.
  mesh.deformed.bottomRows(2) << -0.3, 0.1, 0.3, -0.1;
  MeshEnergy energy(mesh, Points(-mesh.rest.bottomRows(2)), kDensity);
  const auto [step, slope] = energy.newton_step(mesh.deformed, 3);
  CHECK(slope < 0);
  CHECK_NEAR(
      (energy.value(mesh.deformed + 1e-6 * step, 3) - energy.value(mesh.deformed - 1e-6 * step, 3)) / 2e-6,
      slope, 1e-5);

  Points up = Points::Zero(6, 2);
  up(5, 0) = 1;
  CHECK_NEAR(energy.measure_room(mesh.rest, up), 1, 1e-12);
  mesh.triangles(0, 0) = 6;
  CHECK_REFUSED(MeshMap{mesh});
}
