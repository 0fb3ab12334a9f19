#include "mdl/landmarks.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "geometry/smoothing.h"
#include "mdl/bounds.h"

namespace mdlshape {
namespace {

// Of the length. Landmarks that are out of order by less than this were clicked on one spot, and are parted.
constexpr double kCoinciding = 0.03;
// A fixed end does not move, so only a landmark this near to it may take its mark.
constexpr double kNearEnd = 0.01;
// A moved mark takes with it the knots within twice the move, and within so many arcs besides.
constexpr double kDraggedArcs = 3;
// A mark that its free knots move by less than this share of their own move is held by its neighbours.
constexpr double kLeastLeverage = 0.05;

struct Pair {
  double from, to;
  bool operator<(const Pair& other) const { return from < other.from; }
};

// Maps rising values piecewise linearly through sorted pairs: round if closed, else fixing `low` and
// `high`. Returns false if the pairs do not rise.
bool bend(std::vector<Pair> pairs, bool closed, Pair low, Pair high, VectorRef values) {
  if (closed) {
    low = {pairs.back().from - 1, pairs.back().to - 1};
    high = {pairs.front().from + 1, pairs.front().to + 1};
  }
  if (low < pairs.front()) pairs.insert(pairs.begin(), low);
  if (pairs.back() < high) pairs.push_back(high);
  for (size_t i = 1; i < pairs.size(); ++i) {
    if (!(pairs[i].to > pairs[i - 1].to + 1e-9)) return false;
  }
  for (double& value : values) {
    const auto next = std::upper_bound(pairs.begin() + 1, pairs.end() - 1, Pair{value, 0}), last = next - 1;
    value = last->to + (value - last->from) / (next->from - last->from) * (next->to - last->to);
  }
  return true;
}

// Where a landmark lies on the one before it, or just short of it, it is moved a little way beyond.
void separate(std::vector<Pair>& pairs, bool closed) {
  for (size_t i = 1; i < pairs.size(); ++i) {
    const double least = pairs[i - 1].to + kClosestKnots * (pairs[i].from - pairs[i - 1].from);
    if (pairs[i].to < pairs[i - 1].to + 1e-6 && pairs[i].to > least - kCoinciding &&
        (closed || least < 1 - kClosestKnots))
      pairs[i].to = least;
  }
}

}  // namespace

Vector with_end(const VectorView& knots, bool closed) {
  Vector path(steps_between(knots.size(), closed) + 1);
  path.head(knots.size()) = knots;
  if (closed) path[knots.size()] = knots[0] + 1;
  return path;
}

LandmarkGrid grid_through(Vector places, Ends ends, Index arcs, Index steps) {
  Index spacing = 1;
  while (spacing * steps < arcs) spacing *= 2;
  const bool closed = ends == Ends::kClosed;
  const Index count = places.size(), slots = arcs / spacing;
  if (closed) places.array() -= (places.array() + 0.5 / double(slots)).floor();
  std::vector<Index> order(count), slot(count);
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](Index a, Index b) { return places[a] < places[b]; });

  const bool is_start_barred = ends == Ends::kFixed && places[order.front()] > kNearEnd;
  const bool is_end_barred = closed || (ends == Ends::kFixed && places[order.back()] < 1 - kNearEnd);
  const Index first = is_start_barred ? 1 : 0, last = is_end_barred ? slots - 1 : slots;
  require(count <= last - first + 1, "there are more landmarks than marks to put on them; raise n_marks");
  for (Index i = 0; i < count; ++i) {
    const Index nearest = std::lround(places[order[i]] * double(slots));
    slot[i] = std::min(std::max(nearest, i == 0 ? first : slot[i - 1] + 1), last - (count - 1 - i));
  }

  LandmarkGrid grid{Eigen::VectorXi(count),
                    Vector::LinSpaced(arcs + 1, 0, 1).head(points_along(arcs, closed))};
  std::vector<Pair> pairs;
  for (Index i = 0; i < count; ++i) {
    grid.knots[order[i]] = int(slot[i] * spacing);
    pairs.push_back({double(slot[i]) / double(slots), places[order[i]]});
  }
  const double boundary = 0.5 / double(slots);
  const Pair low{0, is_start_barred ? 0 : std::min(0.0, pairs.front().to - boundary)};
  const Pair high{1, is_end_barred ? 1 : std::max(1.0, pairs.back().to + boundary)};
  require(bend(pairs, closed, low, high, grid.places), "two landmarks lie at the same place on the outlines");
  return grid;
}

void bend_through(const Vector& from, const Vector& to, VectorRef values) {
  if (from == to) return;
  std::vector<Pair> pairs;
  for (Index l = 0; l < from.size(); ++l) pairs.push_back({from[l], to[l]});
  std::sort(pairs.begin(), pairs.end());
  require(bend(pairs, false, {0, 0}, {1, 1}, values), "two landmarks share a mark");
}

bool pin_landmarks(const SmoothCurve& curve, const Vector& landmarks, const Eigen::VectorXi& landmark_knots,
                   VectorRef knots, VectorRef movable) {
  std::vector<Pair> pairs;
  for (Index l = 0; l < landmark_knots.size(); ++l) {
    if (std::isnan(landmarks[l])) continue;
    // At the very end of an open curve, room is left for the knots that lie beyond the landmark's.
    const Index knot = landmark_knots[l], boundary = knots.size() - 1 - knot;
    const double position = curve.from_outline(landmarks[l]), room = kClosestKnots / double(knots.size() - 1);
    pairs.push_back(
        {knots[knot],
         curve.closed() ? position : std::clamp(position, room * double(knot), 1 - room * double(boundary))});
  }
  if (pairs.empty()) return true;
  std::sort(pairs.begin(), pairs.end());
  if (curve.closed()) {
    pairs[0].to += std::round(pairs[0].from - pairs[0].to);
    for (size_t i = 1; i < pairs.size(); ++i)
      pairs[i].to += std::ceil(pairs[i - 1].to - pairs[i].to - kCoinciding);
  }
  separate(pairs, curve.closed());
  // Free ends give way to a landmark that lies beyond them.
  const double first = knots[0], last = knots[knots.size() - 1];
  const Pair low{first, first < pairs.front().to ? first : pairs.front().to / 2};
  const Pair high{last, last > pairs.back().to ? last : (1 + pairs.back().to) / 2};
  if (!bend(pairs, curve.closed(), low, high, knots)) return false;
  for (Index l = 0; l < landmark_knots.size(); ++l) {
    if (!std::isnan(landmarks[l])) movable[landmark_knots[l]] = 0;
  }
  return true;
}

void pin_mark(const SmoothCurve& curve, double place, double position, VectorRef knots, VectorRef movable) {
  const bool closed = curve.closed();
  const Index arcs = steps_between(knots.size(), closed),
              before = std::min(Index(place * double(arcs) + 1e-9), arcs - 1);
  const double past = place * double(arcs) - double(before), now = value_at(with_end(knots, closed), place);
  const auto apart = [&](double a, double b) { return closed ? wrapped(a - b) : a - b; };
  const double distance = apart(curve.from_outline(position), now),
               reach = 2 * std::abs(distance) + kDraggedArcs / double(arcs);
  Vector shares =
      knots.unaryExpr([&](double knot) { return std::max(1 - std::abs(apart(knot, now)) / reach, 0.0); });
  shares.array() *= movable.array();
  if (!closed && place > 0) shares[0] = 0;
  if (!closed && place < 1) shares[arcs] = 0;
  const Index after = (before + 1) % knots.size();
  const double share = (1 - past) * shares[before] + past * shares[after];
  if (share < kLeastLeverage) return;
  knots += shares * (distance / share);
  if (past < 1 - 1e-9) movable[before] = 0;
  if (past > 1e-9) movable[after] = 0;
}

}  // namespace mdlshape
