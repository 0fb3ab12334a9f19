#include "mdl/spectrum.h"

#include <Eigen/Eigenvalues>
#include <algorithm>

namespace mdlshape {
namespace {

// Eigenvalues that are sought side by side. Three registers hide the wait for a division.
constexpr Index kLanes = 12;
using Lanes = Eigen::Array<double, kLanes, 1>;

double away_from_zero(double pivot) { return std::abs(pivot) < 1e-30 ? -1e-30 : pivot; }

// At several x at once: how many eigenvalues lie above x (Sturm), and the sum of 1 / (x - eigenvalue).
void examine(const Tridiagonal& matrix, const Lanes& x, Lanes& above, Lanes& pole_sum) {
  Lanes inverse = Lanes::Zero(), share = Lanes::Zero(), sum = Lanes::Zero(), signs = Lanes::Zero();
  for (Index i = 0; i < matrix.size(); ++i) {
    const double coupling = matrix.off_diagonal()[i] * matrix.off_diagonal()[i];
    const Lanes ratio = coupling * inverse;
    // The small number is lost in any pivot but an exact zero.
    inverse = ((matrix.diagonal()[i] - x - ratio) - 1e-30).inverse();
    share = (ratio * share - 1) * inverse;
    sum += share;
    signs += (inverse * 1e200).max(0.0).min(1.0);
  }
  above = signs;
  pole_sum = sum;
}

}  // namespace

Spectrum::Spectrum(Index size)
    : reduced_(size), values_(Vector::Zero(size + kLanes)), low_(size), high_(size) {}

double Spectrum::solve() {
  reduced_.reduce();
  const double trace = reduced_.diagonal().sum();
  require(std::isfinite(trace), "the marks must be finite");
  find_values(trace);
  double length = trace;
  for (double value : values()) length += mode_cost(value) - value;
  return std::max(length, 0.0);
}

void Spectrum::find_values(double trace) {
  Lanes above, pole_sum;
  examine(reduced_, Lanes::Ones(), above, pole_sum);
  const Index known = count_;
  count_ = Index(above[0]);
  low_.setOnes();
  high_.setConstant(2 * trace + 2);
  for (Index k = known; k < count_; ++k) {
    const double larger = k > 0 ? values_[k - 1] : high_[0];
    values_[k] = std::pow(larger, double(count_ - k) / double(count_ - k + 1));
  }

  // Bisection alone ends the search if Newton's method dawdles.
  constexpr int kNewtonRounds = 40;
  bool settled = false;
  for (int round = 0; !settled; ++round) {
    settled = true;
    const double rest = double(size() - count_);
    const double rest_mean = std::clamp((trace - values().sum()) / std::max(rest, 1.0), 0.0, 0.5);
    for (Index first = 0; first < count_; first += kLanes) {
      const Index lanes = std::min(kLanes, count_ - first);
      if (low_.segment(first, lanes) == high_.segment(first, lanes)) continue;
      const Lanes x = values_.segment<kLanes>(first);
      examine(reduced_, x, above, pole_sum);
      // Taking out the other eigenvalues, as far as they are known, widens the basin (Aberth's method).
      Lanes others = rest / (x - rest_mean);
      for (Index k = 0; k < count_; ++k) {
        const Lanes gap = x - values_[k];
        others += gap / (gap.square() + 1e-200);
      }
      for (Index lane = 0, k = first; lane < lanes; ++lane, ++k) {
        if (low_[k] == high_[k]) continue;
        const Index rank = Index(above[lane]);
        if (rank > k) {
          low_[k] = x[lane];
        } else {
          high_[k] = x[lane];
        }
        const double newton = x[lane] - 1 / (pole_sum[lane] - others[lane]);
        const bool trusted =
            round < kNewtonRounds && (rank == k || rank == k + 1) && low_[k] <= newton && newton <= high_[k];
        values_[k] = trusted ? newton : std::sqrt(low_[k] * high_[k]);
        // A small step alone proves nothing, since it is also small beside another eigenvalue's estimate.
        // Nor does a pole, unless it lies on the side where this eigenvalue has to.
        const bool at_root =
            std::abs(newton - x[lane]) < 1e-8 * newton && (rank > k ? -1 : 1) * pole_sum[lane] * newton > 1e7;
        if ((trusted && at_root) || high_[k] - low_[k] < 1e-14 * low_[k]) {
          low_[k] = high_[k] = values_[k];
        } else {
          settled = false;
        }
      }
    }
  }
}

// By the twisted factorisation of Dhillon and Parlett: eliminate from both ends, and meet where it is safest.
void Spectrum::find_vector(double value, VectorRef vector, Matrix& pivots) const {
  const Vector &diagonal = reduced_.diagonal(), &off = reduced_.off_diagonal();
  const Index last = size() - 1;
  auto down = pivots.col(0), up = pivots.col(1);
  down[0] = away_from_zero(diagonal[0] - value);
  up[last] = away_from_zero(diagonal[last] - value);
  for (Index i = 1, j = last; i <= last; ++i, --j) {
    down[i] = away_from_zero(diagonal[i] - value - off[i] * off[i] / down[i - 1]);
    up[j - 1] = away_from_zero(diagonal[j - 1] - value - off[j] * off[j] / up[j]);
  }
  Index twist;
  ((down + up - diagonal).array() + value).abs().minCoeff(&twist);
  vector[twist] = 1;
  for (Index i = twist; i > 0; --i) vector[i - 1] = -off[i] / down[i - 1] * vector[i];
  for (Index i = twist + 1; i <= last; ++i) vector[i] = -off[i] / up[i] * vector[i - 1];
  vector.normalize();
}

Matrix Spectrum::vectors() const {
  bool distinct = true;
  for (Index k = 1; k < count_; ++k) distinct &= values_[k - 1] - values_[k] > 1e-6 * values_[k];
  Matrix rows(count_, size());
  if (distinct) {
    Matrix pivots(size(), 2);
    Vector vector(size());
    for (Index k = 0; k < count_; ++k) {
      find_vector(values_[k], vector, pivots);
      rows.row(k) = vector;
    }
  } else {
    // Equal eigenvalues, as symmetric sets have, need their vectors found together.
    Eigen::SelfAdjointEigenSolver<Matrix> solver;
    solver.computeFromTridiagonal(reduced_.diagonal(), reduced_.off_diagonal().tail(size() - 1));
    rows = solver.eigenvectors().rightCols(count_).rowwise().reverse().transpose();
  }
  reduced_.restore(rows);
  return rows;
}

}  // namespace mdlshape
