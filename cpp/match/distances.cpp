#include "match/distances.h"

#include "match/outline_match.h"
#include "match/point_match.h"

namespace mdlshape {
namespace {

// Either kind of signature, as the rules ask.
class Prepared {
 public:
  Prepared() = default;
  Prepared(const OutlineSet& shapes, Index i, const LikenessRules& rules) {
    if (rules.ordered) {
      outline_ = OutlineSignature(shapes[i], rules);
    } else {
      points_ = PointSignature(shapes.vertices(i), rules);
    }
  }

  double distance(const Prepared& other, const LikenessRules& rules) const {
    return rules.ordered ? outline_distance(outline_, other.outline_, rules)
                         : match_points(points_, other.points_, rules).distance;
  }

 private:
  OutlineSignature outline_;
  PointSignature points_;
};

std::vector<Prepared> prepare_all(const OutlineSet& shapes, const LikenessRules& rules, const Work& work) {
  std::vector<Prepared> prepared(shapes.size());
  work.for_blocks(shapes.size(), 16, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) prepared[i] = Prepared(shapes, i, rules);
  });
  return prepared;
}

}  // namespace

RowMatrix distances_within(const OutlineSet& shapes, const LikenessRules& rules, const Work& work) {
  const Index n = shapes.size();
  RowMatrix distances = RowMatrix::Zero(n, n);
  const std::vector<Prepared> prepared = prepare_all(shapes, rules, work.part(0, 0));
  // Each shape meets the half of the others that follow it, going round, so all blocks take equally long.
  work.for_blocks(n * (n - 1) / 2, 16, [&](Index begin, Index end) {
    for (Index pair = begin; pair < end; ++pair) {
      const Index i = pair % n, j = (i + 1 + pair / n) % n;
      distances(i, j) = distances(j, i) = prepared[i].distance(prepared[j], rules);
    }
  });
  return distances;
}

RowMatrix distances_between(const OutlineSet& shapes, const OutlineSet& others, const LikenessRules& rules,
                            const Work& work) {
  // Only the smaller set's signatures are kept.
  if (shapes.size() < others.size()) return distances_between(others, shapes, rules, work).transpose();
  RowMatrix distances(shapes.size(), others.size());
  const std::vector<Prepared> prepared = prepare_all(others, rules, work.part(0, 0));
  work.for_blocks(distances.size(), 64, [&](Index begin, Index end) {
    Prepared shape;
    for (Index pair = begin; pair < end; ++pair) {
      const Index i = pair / others.size(), j = pair % others.size();
      if (pair == begin || j == 0) shape = Prepared(shapes, i, rules);
      distances(i, j) = shape.distance(prepared[j], rules);
    }
  });
  return distances;
}

}  // namespace mdlshape
