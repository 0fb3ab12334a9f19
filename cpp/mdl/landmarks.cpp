#include "mdl/landmarks.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace mdlshape {
namespace {

constexpr double kCoinciding = 0.03;  // as a fraction of the length

struct Anchor {
  double from, to;
  bool operator<(const Anchor& other) const { return from < other.from; }
};

// Maps rising values piecewise linearly through sorted anchors: round if closed, else fixing `low` and
// `high`. Returns false if the anchors do not rise.
bool bend(std::vector<Anchor> anchors, bool closed, Anchor low, Anchor high, VectorRef values) {
  if (closed) {
    low = {anchors.back().from - 1, anchors.back().to - 1};
    high = {anchors.front().from + 1, anchors.front().to + 1};
  }
  if (low < anchors.front()) anchors.insert(anchors.begin(), low);
  if (anchors.back() < high) anchors.push_back(high);
  for (size_t i = 1; i < anchors.size(); ++i) {
    if (!(anchors[i].to > anchors[i - 1].to + 1e-9)) return false;
  }
  for (double& value : values) {
    const auto next = std::upper_bound(anchors.begin() + 1, anchors.end() - 1, Anchor{value, 0}),
               last = next - 1;
    value = last->to + (value - last->from) / (next->from - last->from) * (next->to - last->to);
  }
  return true;
}

// Where an anchor lies on the one before it, or just short of it, it is moved a little way beyond.
void separate(std::vector<Anchor>& anchors, bool closed) {
  for (size_t i = 1; i < anchors.size(); ++i) {
    const double least = anchors[i - 1].to + 0.02 * (anchors[i].from - anchors[i - 1].from);
    if (anchors[i].to < anchors[i - 1].to + 1e-6 && anchors[i].to > least - kCoinciding &&
        (closed || least < 0.98))
      anchors[i].to = least;
  }
}

}  // namespace

Vector with_end(const VectorView& knots, bool closed) {
  Vector path(knots.size() + closed);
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

  // A fixed end is not searched for, so it serves only a landmark that is meant to be there.
  constexpr double kNearEnd = 0.01;
  const Index first = ends == Ends::kFixed && places[order.front()] > kNearEnd;
  const Index last = slots - (closed || (ends == Ends::kFixed && places[order.back()] < 1 - kNearEnd));
  require(count <= last - first + 1, "there are more landmarks than marks to put on them; raise n_marks");
  for (Index i = 0; i < count; ++i) {
    const Index nearest = std::lround(places[order[i]] * double(slots));
    slot[i] = std::min(std::max(nearest, i == 0 ? first : slot[i - 1] + 1), last - (count - 1 - i));
  }

  LandmarkGrid grid{Eigen::VectorXi(count), Vector::LinSpaced(arcs + 1, 0, 1).head(arcs + !closed)};
  std::vector<Anchor> anchors;
  for (Index i = 0; i < count; ++i) {
    grid.knots[order[i]] = int(slot[i] * spacing);
    anchors.push_back({double(slot[i]) / double(slots), places[order[i]]});
  }
  const double beyond = 0.5 / double(slots);
  const Anchor low{0, first ? 0 : std::min(0.0, anchors.front().to - beyond)};
  const Anchor high{1, last < slots ? 1 : std::max(1.0, anchors.back().to + beyond)};
  require(bend(anchors, closed, low, high, grid.places),
          "two landmarks lie at the same place on the outlines");
  return grid;
}

void bend_through(const Vector& from, const Vector& to, VectorRef values) {
  if (from == to) return;
  std::vector<Anchor> anchors;
  for (Index l = 0; l < from.size(); ++l) anchors.push_back({from[l], to[l]});
  std::sort(anchors.begin(), anchors.end());
  require(bend(anchors, false, {0, 0}, {1, 1}, values), "two landmarks share a mark");
}

bool pin_landmarks(const SmoothCurve& curve, const Vector& landmarks, const Eigen::VectorXi& landmark_knots,
                   VectorRef knots, VectorRef movable) {
  std::vector<Anchor> anchors;
  for (Index l = 0; l < landmark_knots.size(); ++l) {
    if (std::isnan(landmarks[l])) continue;
    // At the very end of an open curve, room is left for the knots that lie beyond the landmark's.
    const Index knot = landmark_knots[l], beyond = knots.size() - 1 - knot;
    const double position = curve.from_outline(landmarks[l]), room = 0.02 / double(knots.size() - 1);
    anchors.push_back(
        {knots[knot],
         curve.closed() ? position : std::clamp(position, room * double(knot), 1 - room * double(beyond))});
  }
  if (anchors.empty()) return true;
  std::sort(anchors.begin(), anchors.end());
  if (curve.closed()) {
    anchors[0].to += std::round(anchors[0].from - anchors[0].to);
    for (size_t i = 1; i < anchors.size(); ++i)
      anchors[i].to += std::ceil(anchors[i - 1].to - anchors[i].to - kCoinciding);
  }
  separate(anchors, curve.closed());
  // Free ends give way to a landmark that lies beyond them.
  const double first = knots[0], last = knots[knots.size() - 1];
  const Anchor low{first, first < anchors.front().to ? first : anchors.front().to / 2};
  const Anchor high{last, last > anchors.back().to ? last : (1 + anchors.back().to) / 2};
  if (!bend(anchors, curve.closed(), low, high, knots)) return false;
  for (Index l = 0; l < landmark_knots.size(); ++l) {
    if (!std::isnan(landmarks[l])) movable[landmark_knots[l]] = 0;
  }
  return true;
}

}  // namespace mdlshape
