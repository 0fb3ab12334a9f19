// Array types, and the way the core refuses bad arguments.
#pragma once

#include <Eigen/Core>
#include <complex>
#include <stdexcept>

namespace mdlshape {

using Index = Eigen::Index;
using Complex = std::complex<double>;
using Vector = Eigen::VectorXd;
using Matrix = Eigen::MatrixXd;
using RowMatrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

// (n, 2) of x, y: the memory layout of a NumPy array, and of n complex numbers.
using Points = Eigen::Matrix<double, Eigen::Dynamic, 2, Eigen::RowMajor>;
using PointsView = Eigen::Ref<const Points>;

inline constexpr double kPi = 3.14159265358979323846;

// std::invalid_argument reaches Python as InputError, so `message` is written for users.
inline void require(bool condition, const char* message) {
  if (!condition) throw std::invalid_argument(message);
}

}  // namespace mdlshape
