// The Brownian energy of a deformed mesh, and Newton steps on it.
#pragma once

#include <Eigen/SparseCholesky>

#include "warp/distortion.h"
#include "warp/springs.h"

namespace mdlshape {

// The springs' energy counts `pull` times.
class MeshEnergy {
 public:
  MeshEnergy(const DeformedMesh& mesh, PointsView targets, BrownianDensity density);

  double miss(const Points& vertices) const { return springs_.miss(vertices); }
  double value(const Points& vertices, double pull) const;

  // A step for every vertex, and the energy's slope along it, which is not positive.
  std::pair<Points, double> newton_step(const Points& vertices, double pull);

  // The multiple of the step at which the first triangle goes flat, or infinity.
  // Triangles that the whole step would flatten are stiffer in the next, so that a few do not hold back all.
  double measure_room(const Points& vertices, const Points& step);

 private:
  struct Element {
    std::array<int, 3> corners;
    double area;
    std::array<Complex, 3> shares;  // q is the sum of share times corner, and p that with conjugate shares.
    std::array<int, 36> slots;      // Where each entry of its Hessian is stored, or -1.
    double caution = 1;             // Multiplies its Hessian.

    Linear jacobian(const Points& vertices) const;
  };

  std::vector<Element> elements_;
  Index border_;
  Springs springs_;
  BrownianDensity density_;
  Eigen::SparseMatrix<double> hessian_;
  Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>> factors_;
};

}  // namespace mdlshape
