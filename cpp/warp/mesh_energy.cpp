#include "warp/mesh_energy.h"

#include <algorithm>
#include <limits>

namespace mdlshape {

MeshEnergy::MeshEnergy(const DeformedMesh& mesh, PointsView targets, BrownianDensity density)
    : border_(mesh.border), springs_(mesh, targets), density_(density) {
  const Points& rest = mesh.rest;
  const Triangles& triangles = mesh.triangles;
  const Index movable = rest.rows() - border_;
  check_triangles(rest, triangles);
  for (Index t = 0; t < triangles.rows(); ++t) {
    Element element{{triangles(t, 0), triangles(t, 1), triangles(t, 2)}, 0, {}, {}};
    const auto corner = [&](int k) { return point_at(rest, element.corners[k % 3]); };
    element.area = edge_cross(corner(1) - corner(0), corner(2) - corner(0)) / 2;
    for (int k = 0; k < 3; ++k) {
      element.shares[k] = Complex(0, 0.25 / element.area) * (corner(k + 2) - corner(k + 1));
    }
    elements_.push_back(element);
  }

  const auto for_lower_entries = [&](auto visit) {
    for (Element& element : elements_) {
      element.slots.fill(-1);
      for (int k = 0; k < 36; ++k) {
        const auto unknown = [&](int i) { return 2 * (element.corners[i / 2] - int(border_)) + i % 2; };
        const int row = unknown(k % 6), column = unknown(k / 6);
        if (0 <= column && column <= row) visit(row, column, element.slots[k]);
      }
    }
  };
  Points unused = Points::Zero(rest.rows(), 2);
  auto entries = springs_.derivatives(mesh.deformed, 0, unused);
  for_lower_entries([&](int row, int column, int&) { entries.emplace_back(row, column, 0.0); });
  hessian_.resize(2 * movable, 2 * movable);
  hessian_.setFromTriplets(entries.begin(), entries.end());
  for_lower_entries([&](int row, int column, int& slot) {
    slot = int(&hessian_.coeffRef(row, column) - hessian_.valuePtr());
  });
  factors_.analyzePattern(hessian_);
}

Linear MeshEnergy::Element::jacobian(const Points& vertices) const {
  Linear sum{0, 0};
  for (int k = 1; k < 3; ++k) {
    const Complex edge(vertices(corners[k], 0) - vertices(corners[0], 0),
                       vertices(corners[k], 1) - vertices(corners[0], 1));
    sum.p += std::conj(shares[k]) * edge;
    sum.q += shares[k] * edge;
  }
  return sum;
}

double MeshEnergy::value(const Points& vertices, double pull) const {
  double energy = pull * springs_.value(vertices);
  for (const Element& element : elements_) energy += element.area * density_(element.jacobian(vertices));
  return energy;
}

std::pair<Points, double> MeshEnergy::newton_step(const Points& vertices, double pull) {
  Points gradient = Points::Zero(vertices.rows(), 2);
  hessian_.coeffs().setZero();
  for (const Element& element : elements_) {
    Eigen::Vector4d slope;
    Eigen::Matrix4d curvature;
    density_.derivatives(element.jacobian(vertices), slope, curvature);
    Eigen::Matrix<double, 4, 6> chain;
    for (int k = 0; k < 3; ++k) {
      const double x = element.shares[k].real(), y = element.shares[k].imag();
      chain.middleCols<2>(2 * k) << x, y, -y, x, x, -y, y, x;
      gradient.row(element.corners[k]) += element.area * slope.transpose() * chain.middleCols<2>(2 * k);
    }
    const Eigen::Matrix<double, 6, 6> block =
        chain.transpose() * (element.caution * element.area * curvature * chain);
    for (int k = 0; k < 36; ++k) {
      if (element.slots[k] >= 0) hessian_.valuePtr()[element.slots[k]] += block(k);
    }
  }
  for (const auto& entry : springs_.derivatives(vertices, pull, gradient))
    hessian_.coeffRef(entry.row(), entry.col()) += entry.value();

  factors_.factorize(hessian_);
  Points step = Points::Zero(vertices.rows(), 2);
  if (factors_.info() == Eigen::Success) {
    const Vector downhill = -Eigen::Map<Vector>(gradient.data() + 2 * border_, hessian_.rows());
    Eigen::Map<Vector>(step.data() + 2 * border_, hessian_.rows()) = Vector(factors_.solve(downhill));
  }
  return {step, step.cwiseProduct(gradient).sum()};
}

double MeshEnergy::measure_room(const Points& vertices, const Points& step) {
  constexpr double kEndless = std::numeric_limits<double>::infinity();
  double least = kEndless;
  for (Element& element : elements_) {
    const Linear now = element.jacobian(vertices), change = element.jacobian(step);
    const double half_slope = (now.p * std::conj(change.p) - now.q * std::conj(change.q)).real();
    const double discriminant = half_slope * half_slope - now.determinant() * change.determinant();
    const bool flattens = discriminant >= 0 && std::sqrt(discriminant) > half_slope;
    const double room = flattens ? now.determinant() / (std::sqrt(discriminant) - half_slope) : kEndless;
    element.caution = std::max(1.0, element.caution * std::clamp(2 / room, 0.6, 10.0));
    least = std::min(least, room);
  }
  return least;
}

}  // namespace mdlshape
