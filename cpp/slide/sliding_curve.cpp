#include "slide/sliding_curve.h"

#include <cmath>

namespace mdlshape {
namespace {

// One step may shrink a gap to this share of what it was. A step that would close it is not to be trusted,
// since it was worked out on straight tangents.
constexpr double kLeastGapShare = 0.5;

double fraction(double value) { return value - std::floor(value); }

// The gaps of marks that run forwards round a closed curve sum to one turn, and else to all but one of
// theirs.
bool runs_backwards(VectorView positions, bool closed) {
  const Index count = positions.size();
  if (!closed) return positions[count - 1] < positions[0];
  double turns = 0;
  for (Index k = 0; k < count; ++k) turns += fraction(positions[(k + 1) % count] - positions[k]);
  return turns > double(count) / 2;
}

}  // namespace

template <class Visit>
void SlidingCurve::for_each_stretch(Visit visit) const {
  for (size_t a = 0; a + 1 < anchors_.size(); ++a) visit(anchors_[a], anchors_[a + 1]);
  if (outline_.closed()) visit(anchors_.back(), anchors_.front() + size());
}

SlidingCurve::SlidingCurve(Polyline outline, VectorView positions, Flags held)
    : outline_(std::move(outline)),
      held_(std::move(held)),
      backwards_(runs_backwards(positions, outline_.closed())),
      travelled_(positions),
      given_(positions) {
  require(positions.allFinite() && size() >= 2, "a curve that is there needs positions for its marks");
  if (backwards_) travelled_ = 1 - travelled_.array();
  if (outline_.closed()) {
    for (Index k = 1; k < size(); ++k)
      travelled_[k] = travelled_[0] + fraction(travelled_[k] - travelled_[0]);
  } else {
    held_[0] = held_[size() - 1] = true;
  }
  for (Index k = 0; k < size(); ++k) {
    if (held_[k]) anchors_.push_back(k);
  }
  if (anchors_.empty()) anchors_.push_back(0);

  for_each_stretch([&](Index first, Index last) {
    const double from = travelled(first), gap = (travelled(last) - from) / double(last - first);
    for (Index k = first + 1; k < last; ++k)
      travelled_[k % size()] = from + gap * double(k - first) - double(k / size());
  });
  keep_move();
}

double SlidingCurve::travelled(Index mark) const {
  return mark < size() ? travelled_[mark] : travelled_[mark - size()] + 1;
}

Vector SlidingCurve::positions() const {
  Vector result = given_;
  for (Index k = 0; k < size(); ++k) {
    if (held_[k]) continue;
    const double position = backwards_ ? 1 - travelled_[k] : travelled_[k];
    result[k] = outline_.closed() ? fraction(position) : position;
  }
  return result;
}

void SlidingCurve::sample(Eigen::Ref<Eigen::VectorXcd> points, Eigen::Ref<Eigen::VectorXcd> tangents) const {
  const Points at = outline_.at(positions());
  for (Index k = 0; k < size(); ++k) points[k] = {at(k, 0), at(k, 1)};
  for (Index k = 0; k < size(); ++k) {
    if (held_[k]) continue;
    const Complex chord = points[(k + 1) % size()] - points[(k + size() - 1) % size()];
    tangents[k] = chord * (outline_.length() / std::max(std::sqrt(squared(chord)), 1e-300));
  }
}

void SlidingCurve::try_move(VectorView distances) {
  travelled_ = kept_;
  Vector moved = travelled_ + distances;
  for_each_stretch([&](Index first, Index last) {
    Eigen::ArrayXd gaps(last - first);
    for (Index k = first; k < last; ++k) {
      const double before = travelled(k + 1) - travelled(k);
      const double wanted = before + distances[(k + 1) % size()] - distances[k % size()];
      gaps[k - first] = std::max(wanted, kLeastGapShare * before);
    }
    gaps *= (travelled(last) - travelled(first)) / std::max(gaps.sum(), 1e-300);
    double along = moved[first];
    for (Index k = first + 1; k < last; ++k) {
      along += gaps[k - first - 1];
      moved[k % size()] = along - double(k / size());
    }
  });
  // With nothing held, the first mark is no more to be trusted than the others.
  if (!held_.any()) moved.array() += (travelled_ + distances - moved).mean();
  travelled_ = moved;
}

}  // namespace mdlshape
