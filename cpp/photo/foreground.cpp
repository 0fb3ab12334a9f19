#include "photo/foreground.h"

#include <vector>

#include "photo/pieces.h"

namespace mdlshape::photo {
namespace {

// An edge is sharp if a wide blur divides its slope by more than kSharpRatio, as it does if the edge is less
// blurred than that itself. The wide blur is at least 0.3% of the overview, and shadows are softer.
constexpr float kWideBlur = 3, kSharpRatio = 1.3f;
// In a photograph that is out of focus, the wide blur is so many times that of the steepest edges.
constexpr float kWideOverSteepest = 2.5f, kWidestBlur = 10, kNarrowestBlur = 1.4f;
// The least slope of a sharp edge is a constant, for JPEG's blocks, and 2.5 deviations of the grain's slope.
constexpr float kLeastSlope = 0.4f, kSlopePerGrain = 1.1f;
constexpr int kShortestEdge = 12;  // pixels. The grain makes shorter ones
// The flank of a shadow rises by at least so many levels a pixel, and ends where its slope has fallen to a
// share of its steepest. At half of that share, the flood runs on through the mottling of an object.
constexpr float kLeastRamp = 0.1f, kEndOfFlank = 0.4f;
constexpr float kSteepestGlare = 1.2f;  // levels a pixel. Anything light that rises faster is an object
constexpr int kEdgeWidth = 8;  // pixels from the ground to the open space within a sharp edge, at most
constexpr int kBite = 12;  // pixels: what leaks into an object is given back, if it is under twice as wide
// A shadow leaves at least this share of the light. Whatever is darker is an object, however soft its edge.
constexpr float kDeepestShadow = 0.3f;
constexpr float kBrightestGlare = 60;  // levels above the ground
// A shadow's hue may stray by this share of its depth, since it is lit by the room and by the object.
constexpr float kTint = 0.25f;
constexpr float kFaint = 12;  // levels by which any soft patch may stray besides
// Gaps in an edge that are up to twice this wide do not join the spaces on either side.
constexpr int kLeak = 2;
constexpr double kOpenGround = 0.02;  // share of the overview. A smaller plain patch may be part of an object
// An edge fades into the ground over at most so many pixels, and its full height is seen within kEdgeReach.
constexpr int kFringe = 4, kEdgeReach = 2;
constexpr float kFaintestLine = 0.2f;  // of a neighbouring edge. JPEG's ripples are fainter

constexpr int kSteps[4][2] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};

struct Differences {
  Mask differs, unlike_shadow;
  Plane depths;  // in levels, and negative where a pixel is darker than the ground
};

Differences compare_with(const Ground& ground, const Pixels& overview) {
  using Row = Eigen::Array<float, 1, Eigen::Dynamic>;
  const int width = overview.width, step = overview.channels == 1 ? 0 : 1;
  Differences found{Mask(overview.height, width), Mask(overview.height, width),
                    Plane(overview.height, width)};
  const Row u = Row::LinSpaced(width, -1, 1);
  Plane expected(3, width), gap(3, width);
  Row whitened(width), along(width), power(width), total(width);
  for (int y = 0; y < overview.height; ++y) {
    const float v = 2.0f * y / (overview.height - 1) - 1;
    for (int channel = 0; channel < 3; ++channel) {
      auto level = expected.row(channel);
      level.setZero();
      for (int i = kGroundTerms - 1; i >= 0; --i) {
        float term = 0;
        for (int j = kGroundTerms - 1; j >= 0; --j)
          term = term * v + ground.terms(kGroundTerms * i + j, channel);
        level = level * u + term;
      }
      level = level.max(0.5f).min(255.0f);
      const std::uint8_t* row = overview.data + Index(y) * width * overview.channels + channel * step;
      for (int x = 0; x < width; ++x) gap(channel, x) = row[x * overview.channels] - level[x];
    }
    whitened.setZero(), along.setZero(), power.setZero(), total.setZero();
    for (int k = 0; k < 3; ++k) {
      const auto weights = ground.whitening.row(k);
      whitened += (weights[0] * gap.row(0) + weights[1] * gap.row(1) + weights[2] * gap.row(2)).square();
      along += gap.row(k) * expected.row(k);
      power += expected.row(k).square();
      total += gap.row(k).square();
    }
    std::uint8_t* __restrict differs = found.differs.row(y).data();
    std::uint8_t* __restrict unlike_shadow = found.unlike_shadow.row(y).data();
    float* __restrict depths = found.depths.row(y).data();
    const float *lengths = whitened.data(), *alongs = along.data(), *powers = power.data(),
                *totals = total.data();
    for (int x = 0; x < width; ++x) {
      const float gain = alongs[x] / powers[x], depth = gain * std::sqrt(powers[x] / 3);
      const float leeway = kFaint + kTint * std::abs(depth);
      const bool is_tinted = totals[x] / 3 - depth * depth > leeway * leeway;
      const bool is_too_dark = (gain < kDeepestShadow - 1) & (depth < -kFaint);
      depths[x] = depth;
      differs[x] = lengths[x] > 1;
      unlike_shadow[x] = (lengths[x] > 1) & (is_tinted | is_too_dark | (depth > kBrightestGlare));
    }
  }
  return found;
}

// The length of the slope at each pixel. Those on the border have their neighbours'.
Plane steepness_of(const Plane& plane) {
  Plane steepness(plane.rows(), plane.cols());
  for (Index y = 1; y + 1 < plane.rows(); ++y) {
    float* __restrict row = steepness.row(y).data();
    for (Index x = 1; x + 1 < plane.cols(); ++x) {
      const Slope slope = slope_at(plane, x, y);
      row[x] = std::sqrt(slope.x * slope.x + slope.y * slope.y);
    }
    row[0] = row[1], row[plane.cols() - 1] = row[plane.cols() - 2];
  }
  steepness.row(0) = steepness.row(1);
  steepness.row(plane.rows() - 1) = steepness.row(plane.rows() - 2);
  return steepness;
}

// Returns the pieces of a mask that have at least so many pixels.
Mask large_pieces(const Mask& mask, bool across_corners, Index fewest) {
  const Pieces pieces(mask, across_corners);
  return pieces.where([&](int piece) { return pieces.areas[piece] >= fewest; });
}

struct Relief {
  Plane smooth;     // the depths under the wide blur
  Plane steepness;  // of that
  Mask walls;       // sharp edges, and all that cannot be a shadow
};

// `fine` is the steepness of the depths themselves.
Relief relief_of(const Differences& found, const Plane& fine, float blur, float grain) {
  Plane smooth = blurred(found.depths, blur), wide = steepness_of(smooth);
  const float least = kLeastSlope + kSlopePerGrain * grain;
  Mask edges(fine.rows(), fine.cols());
  const float *fines = fine.data(), *wides = wide.data(), *smooths = smooth.data(),
              *depths = found.depths.data();
  std::uint8_t* __restrict is_edge = edges.data();
  for (Index i = 0, size = edges.size(); i < size; ++i) {
    const bool is_lit = (smooths[i] > 0) & (depths[i] > 0) & (wides[i] > kSteepestGlare);
    is_edge[i] = (fines[i] > kSharpRatio * wides[i] + least) | is_lit;
  }
  return {std::move(smooth), std::move(wide),
          either(found.unlike_shadow, large_pieces(edges, true, kShortestEdge))};
}

// The blur of the steepest edges. A blur of w divides the slope of one of blur b by sqrt(1 + (w / b)^2).
float blur_of_steepest(const Plane& fine, const Plane& wide) {
  const float ratio = fine.square().square().sum() / ((fine.cube() * wide).sum() + 1);
  return kWideBlur / std::sqrt(std::max(ratio * ratio - 1, 0.01f));
}

// Calls step(from, to) for the neighbours of the pixels in the queue, and adds those for which it is true,
// until the front has gone so many steps.
template <class Step>
void flood(std::vector<int> queue, const Mask& image, Step step, int most_steps = 1 << 30) {
  const int width = int(image.cols()), height = int(image.rows());
  for (size_t next = 0; next < queue.size() && most_steps > 0; --most_steps) {
    for (const size_t end = queue.size(); next < end; ++next) {
      const int from = queue[next], x = from % width, y = from / width;
      for (const auto& [across, down] : kSteps) {
        const bool is_inside = x + across >= 0 && x + across < width && y + down >= 0 && y + down < height;
        if (is_inside && step(from, from + across + down * width))
          queue.push_back(from + across + down * width);
      }
    }
  }
}

// The places of the pixels of one mask that lie beside those of another.
std::vector<int> beside(const Mask& mask, const Mask& other) {
  const Mask near = both(mask, dilated(other, 1));
  std::vector<int> places;
  const std::uint8_t *begin = near.data(), *end = begin + near.size();
  for (const std::uint8_t* at = begin; (at = find_value(at, end, 1)) != end; ++at)
    places.push_back(int(at - begin));
  return places;
}

// Returns the open ground with the flanks of the shadows on it: all that is reached by going steadily further
// from the ground's level. So where an object's edge vanishes, the flood stops at its plateau.
Mask ground_and_flanks(const Mask& differs, const Relief& relief) {
  Mask reached = large_pieces(inverted(differs), false, Index(kOpenGround * double(differs.size())));
  const Mask barred = dilated(relief.walls, 1);
  Plane steepest = relief.steepness;  // on the way to each pixel
  flood(beside(reached, inverted(reached)), reached, [&](int from, int to) {
    if (reached(to) || barred(to)) return false;
    if (differs(to)) {
      const bool deepens = std::abs(relief.smooth(to)) > std::abs(relief.smooth(from)) + kLeastRamp;
      if (!deepens || steepest(to) < kEndOfFlank * steepest(from)) return false;
      steepest(to) = std::max(steepest(to), steepest(from));
    }
    reached(to) = 1;
    return true;
  });
  return reached;
}

// Returns a mask grown by so many steps, within another.
Mask grown(Mask mask, const Mask& within, int steps) {
  const auto take = [&](int, int to) {
    if (mask(to) || !within(to)) return false;
    mask(to) = 1;
    return true;
  };
  flood(beside(mask, without(within, mask)), mask, take, steps);
  return mask;
}

// Returns the ground with all its shadows, right up to the walls. An open space that is left is the floor of
// a shadow if it meets the flanks far more than it meets them or the ground across a wall.
Mask ground_and_shadows(const Mask& differs, const Mask& flanks, const Mask& walls) {
  const Mask open = inverted(either(dilated(walls, kLeak), flanks));
  const Pieces spaces(open, false);
  const Mask touching = dilated(flanks, 1), near = dilated(flanks, kEdgeWidth);
  std::vector<int> soft(spaces.count()), walled(spaces.count());
  const Mask rims = both(both(open, near), dilated(inverted(open), 1));
  spaces.for_each_pixel([&](int space, Index i) {
    if (rims(i)) ++(touching(i) ? soft : walled)[space];
  });
  const Mask objects = spaces.where([&](int space) { return soft[space] <= 2 * walled[space]; });

  // What lies along the walls goes to whichever is nearer.
  Mask ground = either(flanks, without(open, objects)), claimed = either(either(flanks, open), walls);
  flood(
      beside(either(flanks, open), inverted(claimed)), ground,
      [&](int from, int to) {
        if (claimed(to)) return false;
        claimed(to) = 1;
        ground(to) = ground(from);
        return true;
      },
      kEdgeWidth);

  // Objects grow into the shadows wherever no wall stops them, and give way again by as much.
  const Mask passable = without(differs, walls),
             bodies = grown(objects, inverted(either(ground, walls)), kEdgeWidth);
  const Mask kept = without(ground, grown(bodies, passable, kBite));
  return grown(kept, ground, kBite);
}

// Whether a pixel of an object lies less than half way up its edge from the colour `outside`. Beyond the
// fringe it must also lie in a slit, or a pale object would be eaten away alongside its dark veins.
bool is_below_half(const Pixels& overview, int x, int y, const Colour& outside, bool is_in_fringe) {
  constexpr int kSide = 2 * kEdgeReach + 1;
  const Colour own_step = overview.at(x, y) - outside;
  float squares[kSide][kSide], highest = 0;
  for (int down = 0; down < kSide; ++down) {
    const int row = std::clamp(y + down - kEdgeReach, 0, overview.height - 1);
    for (int across = 0; across < kSide; ++across) {
      const int column = std::clamp(x + across - kEdgeReach, 0, overview.width - 1);
      // What is black says nothing of how far up a white edge is.
      const Colour step = overview.at(column, row) - outside;
      const bool is_contrary = levels(own_step) > kFaint && (step * own_step).sum() < 0;
      squares[down][across] = is_contrary ? 0 : step.square().sum();
      highest = std::max(highest, squares[down][across]);
    }
  }
  const auto at = [&](int across, int down) { return squares[kEdgeReach + down][kEdgeReach + across]; };
  const float own = at(0, 0);
  if (4 * own >= highest) return false;
  bool is_in_slit = false, is_on_line = false;
  for (const auto& [across, down] : {std::pair(1, 0), std::pair(0, 1), std::pair(1, 1), std::pair(1, -1)}) {
    const float one = at(kEdgeReach * across, kEdgeReach * down),
                other = at(-kEdgeReach * across, -kEdgeReach * down);
    is_in_slit = is_in_slit || 4 * own < std::min(one, other);
    is_on_line = is_on_line ||
                 (own >= std::max(at(across, down), at(-across, -down)) && own > 4 * std::max(one, other));
  }
  if (is_on_line && own > kFaintestLine * kFaintestLine * highest) return false;
  return is_in_fringe || is_in_slit;
}

// Takes the fringe off objects, from the outside in.
void trim_to_half_way(const Pixels& overview, Mask& objects) {
  struct Front {
    int x, y, source_x, source_y, depth;
  };
  std::vector<Front> queue;
  for (const int place : beside(inverted(objects), objects)) {
    const int x = place % overview.width, y = place / overview.width;
    queue.push_back({x, y, x, y, 0});
  }
  Mask is_tried = Mask::Zero(objects.rows(), objects.cols());
  for (size_t next = 0; next < queue.size(); ++next) {
    const Front from = queue[next];
    for (const auto& [across, down] : kSteps) {
      const int x = from.x + across, y = from.y + down;
      if (x < 0 || x >= overview.width || y < 0 || y >= overview.height) continue;
      if (!objects(y, x) || is_tried(y, x)) continue;
      is_tried(y, x) = 1;
      if (!is_below_half(overview, x, y, overview.at(from.source_x, from.source_y), from.depth < kFringe))
        continue;
      objects(y, x) = 0;
      queue.push_back({x, y, from.source_x, from.source_y, from.depth + 1});
    }
  }
}

// Returns the mask with its holes filled, but for those so large that they are the inside of a frame.
Mask without_holes(const Mask& mask) {
  const Pieces gaps(inverted(mask), false);
  return inverted(
      gaps.where([&](int gap) { return gaps.at_border[gap] || 2 * gaps.areas[gap] > mask.size(); }));
}

// The outermost pixels of a mask, other than those beside a wall.
Mask rims_without_walls(const Mask& mask, const Mask& walls) {
  return without(both(mask, dilated(inverted(without_holes(mask)), 1)), dilated(walls, 1));
}

// Whether a stretch of some object's rim lies on no wall.
bool has_soft_rims(const Mask& objects, const Mask& walls) {
  const Pieces rims(rims_without_walls(objects, walls), true);
  return std::any_of(rims.areas.begin(), rims.areas.end(), [](Index area) { return area > kShortestEdge; });
}

// Takes each object from the `bold` mask if that has most of it, and puts far more of its rim on the walls.
// Otherwise it is the object itself that is soft.
Mask sharper_of(const Mask& cautious, const Mask& bold, const Mask& walls) {
  const Pieces pieces(without_holes(cautious), true);
  const Mask filled = without_holes(bold), before = rims_without_walls(cautious, walls),
             after = rims_without_walls(bold, walls);
  std::vector<Index> kept(pieces.count()), gain(pieces.count());
  pieces.for_each_pixel(
      [&](int piece, Index i) { kept[piece] += filled(i), gain[piece] += before(i) - 2 * after(i); });
  const Mask taken =
      pieces.where([&](int piece) { return 2 * kept[piece] > pieces.areas[piece] && gain[piece] > 0; });
  return without(cautious, without(taken, bold));
}

}  // namespace

Foreground find_foreground(const Pixels& overview, const Ground& ground) {
  Differences found = compare_with(ground, overview);
  const Plane fine = steepness_of(found.depths);
  const auto objects_by = [&](const Relief& relief) {
    const Mask flanks = ground_and_flanks(found.differs, relief);
    Mask objects = without(found.differs, ground_and_shadows(found.differs, flanks, relief.walls));
    trim_to_half_way(overview, objects);
    return objects;
  };

  Relief relief = relief_of(found, fine, kWideBlur, ground.grain);
  const float fitting = kWideOverSteepest * blur_of_steepest(fine, relief.steepness);
  if (fitting > 1.3f * kWideBlur)
    relief = relief_of(found, fine, std::min(fitting, kWidestBlur), ground.grain);
  Mask objects = objects_by(relief);

  // Beside edges that are very sharp, even a crisp shadow can be told from them.
  if (fitting < 0.8f * kWideBlur && has_soft_rims(objects, found.unlike_shadow)) {
    relief = relief_of(found, fine, std::max(fitting, kNarrowestBlur), ground.grain);
    if (has_soft_rims(objects, relief.walls)) objects = sharper_of(objects, objects_by(relief), relief.walls);
  }
  return {std::move(found.differs), std::move(objects)};
}

Mask with_gaps_closed(const Mask& mask, int reach) {
  const Mask filled = without_holes(mask);
  const Pieces closed(inverted(dilated(inverted(without_holes(dilated(mask, reach))), reach)), true);
  std::vector<Index> ink(closed.count()), enclosed(closed.count());
  closed.for_each_pixel([&](int piece, Index i) { ink[piece] += mask(i), enclosed[piece] += filled(i); });
  // A drawing is mostly paper. If its outline is whole, closing adds only a little in its notches.
  return either(mask, closed.where([&](int piece) {
    return 2 * ink[piece] < closed.areas[piece] && 50 * enclosed[piece] < 49 * closed.areas[piece];
  }));
}

}  // namespace mdlshape::photo
