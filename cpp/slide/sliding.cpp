#include "slide/sliding.h"

#include <Eigen/Cholesky>
#include <algorithm>

#include "slide/bending.h"
#include "slide/sliding_curve.h"

namespace mdlshape {
namespace {

using Complexes = Eigen::VectorXcd;
using Indices = std::vector<Index>;

// Three steps make nineteen twentieths of the gain on real outlines. More only let marks creep round corners.
constexpr int kSteps = 3;
// The mean moves in the first round, as the marks gather at the corners, and hardly at all after the second.
constexpr int kRounds = 2;
// A step is worked out on straight tangents, so where the curve bends it can do harm. It is then halved, up
// to this often.
constexpr int kMostHalvings = 3;
// What a step costs by its own mean square, in bending energy. Sliding round an ellipse is affine and would
// else cost nothing. A tenth of this changes no result, and a hundred times as much holds the marks back.
constexpr double kDrag = 0.1;
constexpr Index kSpecimensPerBlock = 16;

struct SlidingSpecimen {
  std::vector<std::pair<Index, SlidingCurve>> curves;  // those that it has, each after its first mark
  Complexes points, tangents;                          // NaN where missing; zero where not sliding
  Complexes loose;                                     // the points that lie on no curve, as they were given
  bool mirrored;

  SlidingSpecimen(const SpecimenSet& set, const SlidingMarks& marks, Index i)
      : points(Complexes::Constant(marks.counted.size(), NAN)),
        tangents(Complexes::Zero(marks.counted.size())),
        mirrored(marks.mirrored[i]) {
    for (Index part = 0, first = 0; part < set.part_count(); first += marks.counts[part++]) {
      const Index count = marks.counts[part];
      if (set.parts()[part] == Ends::kPoints) {
        const PointsView given = set.vertices(i, part);
        require(given.rows() == count, "the loose points do not number as their marks do");
        for (Index k = 0; k < count; ++k) points[first + k] = modelled({given(k, 0), given(k, 1)});
      } else if (set.has(i, part)) {
        const Flags held =
            marks.held.row(i).segment(first, count).transpose() || !marks.counted.segment(first, count);
        curves.emplace_back(
            first, SlidingCurve(set.curve(i, part), marks.positions.row(i).segment(first, count), held));
      }
    }
    loose = points;
  }

  Complex modelled(Complex point) const { return mirrored ? std::conj(point) : point; }

  void sample() {
    points = loose;
    for (const auto& [first, curve] : curves) {
      curve.sample(points.segment(first, curve.size()), tangents.segment(first, curve.size()));
      for (Index k = first; k < first + curve.size(); ++k) {
        points[k] = modelled(points[k]);
        tangents[k] = modelled(tangents[k]);
      }
    }
  }

  // The marks that it has, with each point once.
  Indices observed(const Flags& counted) const {
    Indices marks;
    for (Index k = 0; k < points.size(); ++k) {
      if (counted[k] && !std::isnan(points[k].real())) marks.push_back(k);
    }
    return marks;
  }

  // Turns, scales and shifts the marks and their tangents nearest to the reference, by those that are `seen`.
  void align(const Complexes& reference, const Indices& seen) {
    const Complex centre = points(seen).mean(), target = reference(seen).mean();
    const Complexes own = points(seen).array() - centre, wanted = reference(seen).array() - target;
    const Complex turn = own.dot(wanted);
    const Complex factor = std::polar(wanted.norm() / own.norm(), std::arg(turn));
    points = (points.array() - centre) * factor + target;
    tangents *= factor;
  }
};

class Slider {
 public:
  Slider(Criterion criterion, PointsView reference, const Flags& counted)
      : criterion_(criterion), counted_(counted) {
    if (criterion == Criterion::kNone) return;
    require(reference.rows() == counted.size() && reference.allFinite(),
            "the reference does not fit the marks");
    reference_ = reference.col(0).cast<Complex>() + Complex(0, 1) * reference.col(1);
    for (Index k = 0; k < counted.size(); ++k) {
      if (counted[k]) complete_.push_back(k);
    }
    if (criterion == Criterion::kBending) bending_ = bending_matrix(reference_(complete_));
  }

  void slide(SlidingSpecimen& specimen, int steps) const {
    if (criterion_ == Criterion::kNone || specimen.curves.empty()) return;
    specimen.sample();
    const Indices seen = specimen.observed(counted_);
    const bool needs_own = criterion_ == Criterion::kBending && seen != complete_;
    const Matrix own_bending = needs_own ? bending_matrix(reference_(seen)) : Matrix();
    const Matrix& bending = needs_own ? own_bending : bending_;

    specimen.align(reference_, seen);
    double cost = cost_of(specimen, seen, bending);
    for (int step = 0; step < steps; ++step) {
      Vector distances = criterion_ == Criterion::kBending ? least_bending(specimen, seen, bending)
                                                           : least_distance(specimen);
      for (int halvings = 0;; ++halvings, distances /= 2) {
        for (auto& [first, curve] : specimen.curves) curve.try_move(distances.segment(first, curve.size()));
        specimen.sample();
        specimen.align(reference_, seen);
        const double tried = cost_of(specimen, seen, bending);
        if (tried <= cost) {
          cost = tried;
          break;
        }
        if (halvings == kMostHalvings) distances.setZero();
        if (halvings > kMostHalvings) break;
      }
      for (auto& [first, curve] : specimen.curves) curve.keep_move();
    }
  }

 private:
  // Of an aligned specimen.
  double cost_of(const SlidingSpecimen& specimen, const Indices& seen, const Matrix& bending) const {
    const Complexes misses = specimen.points(seen) - reference_(seen);
    if (criterion_ == Criterion::kDistance) return misses.squaredNorm();
    const Vector x = misses.real(), y = misses.imag();
    return x.dot(bending * x) + y.dot(bending * y);
  }

  Vector least_distance(const SlidingSpecimen& specimen) const {
    Vector distances = Vector::Zero(reference_.size());
    for (Index k = 0; k < distances.size(); ++k) {
      const Complex tangent = specimen.tangents[k];
      if (tangent != 0.0)
        distances[k] = (std::conj(tangent) * (reference_[k] - specimen.points[k])).real() / squared(tangent);
    }
    return distances;
  }

  static Vector least_bending(const SlidingSpecimen& specimen, const Indices& seen, const Matrix& bending) {
    Indices rows, marks;
    for (size_t row = 0; row < seen.size(); ++row) {
      if (specimen.tangents[seen[row]] == 0.0) continue;
      rows.push_back(Index(row));
      marks.push_back(seen[row]);
    }
    const Complexes points = specimen.points(seen), tangents = specimen.tangents(marks);
    const Vector x = tangents.real(), y = tangents.imag();
    const Vector pull_x = bending * Vector(points.real()), pull_y = bending * Vector(points.imag());
    const Vector gradient = x.cwiseProduct(pull_x(rows)) + y.cwiseProduct(pull_y(rows));
    Matrix hessian = bending(rows, rows);
    for (Index j = 0; j < hessian.cols(); ++j) hessian.col(j).array() *= x.array() * x[j] + y.array() * y[j];
    hessian.diagonal() += kDrag / double(seen.size()) * tangents.cwiseAbs2();

    Vector distances = Vector::Zero(specimen.points.size());
    const Eigen::LLT<Matrix> factor(hessian);
    if (factor.info() == Eigen::Success) distances(marks) = -Vector(factor.solve(gradient));
    return distances;
  }

  Criterion criterion_;
  Flags counted_;
  Indices complete_;  // the marks that count
  Complexes reference_;
  Matrix bending_;  // of those
};

void check_marks(const SpecimenSet& set, const SlidingMarks& marks) {
  Index count = 0;
  for (Index own : marks.counts) count += std::max<Index>(own, 1);
  require(Index(marks.counts.size()) == set.part_count() && marks.counted.size() == count &&
              marks.positions.rows() == set.size() && marks.positions.cols() == count &&
              marks.held.rows() == set.size() && marks.held.cols() == count &&
              marks.mirrored.size() == set.size(),
          "the marks do not fit the specimens");
}

}  // namespace

RowMatrix slide_marks(const SpecimenSet& set, const SlidingMarks& marks, Criterion criterion,
                      PointsView reference, const Work& work) {
  check_marks(set, marks);
  const Slider slider(criterion, reference, marks.counted);
  RowMatrix positions = marks.positions;
  work.for_blocks(set.size(), kSpecimensPerBlock, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      SlidingSpecimen specimen(set, marks, i);
      slider.slide(specimen, kSteps);
      for (const auto& [first, curve] : specimen.curves)
        positions.row(i).segment(first, curve.size()) = curve.positions();
    }
  });
  return positions;
}

Points learn_reference(const SpecimenSet& set, const SlidingMarks& marks, Criterion criterion, Points mean,
                       const Work& work) {
  check_marks(set, marks);
  Eigen::MatrixXcd slid(mean.rows(), set.size());
  for (int round = 0; round < kRounds; ++round) {
    const Slider slider(criterion, mean, marks.counted);
    work.for_blocks(set.size(), kSpecimensPerBlock, [&](Index begin, Index end) {
      for (Index i = begin; i < end; ++i) {
        SlidingSpecimen specimen(set, marks, i);
        slider.slide(specimen, 1);
        slid.col(i) = specimen.points;
        if (specimen.curves.empty()) slid.col(i).setConstant(NAN);
      }
    });
    for (Index k = 0; k < mean.rows(); ++k) {
      const auto known = slid.row(k).real().array().isFinite();
      if (!known.any()) continue;
      const Complex average = known.select(slid.row(k).array(), Complex(0)).sum() / double(known.count());
      mean.row(k) << average.real(), average.imag();
    }
  }
  return mean;
}

}  // namespace mdlshape
