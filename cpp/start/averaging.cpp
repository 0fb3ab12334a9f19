#include "start/averaging.h"

#include <utility>

#include "geometry/procrustes.h"
#include "geometry/smoothing.h"
#include "support/spread.h"

namespace mdlshape {
namespace {

// Until the set shows otherwise, parts are taken to turn with their specimen.
constexpr AnglePrior kFirstTwist{0, 0.05, 0.01};
// A specimen may well be laid down askew, but its parts hardly ever turn round in it.
constexpr double kStrayPartsExpected = 0.002;
// Fewer specimens do not show how a part turns, and keep kFirstTwist.
constexpr size_t kFewestForTwist = 8;
// With free ends, the template covers the stretch that this share of the curves have. At half of it the
// template rests on too few, and errs 73% more. At twice it is too short, and errs 17% more.
constexpr double kShortShare = 0.3;
// Of the template. If the long curves share less, as unrelated fragments do, the first one's extent serves.
constexpr double kShortestExtent = 0.1;
// Of the length. A curve whose landmark lies this far from the others' was matched the other way round.
constexpr double kDissentingMiss = 0.2;
// Of the length. Within these, a landmark outweighs shape, but a slip of the mouse does not turn a curve.
constexpr double kLeastLandmarkSpread = 0.005, kMostLandmarkSpread = 0.08;

// One specimen's curve, as it was matched.
struct MatchedCurve {
  PreparedCurve* prepared;
  CurveMatch* match;
  Similarity pose;
};

using MatchedCurves = std::vector<MatchedCurve>;

void resample_paths(const MatchedCurves& curves, const Vector& places) {
  for (const auto& [prepared, match, pose] : curves) {
    const Vector path = std::move(match->path);
    const bool closed = prepared->closed();
    match->path = places.unaryExpr([&](double place) { return follow(path, place, closed); });
  }
}

Vector mean_shape(const MatchedCurves& curves) {
  Matrix shapes(2 * points_along(kMatchSteps, curves[0].prepared->closed()), curves.size());
  for (size_t i = 0; i < curves.size(); ++i) {
    shapes.col(i) = shape_along(*curves[i].prepared, *curves[i].match);
    normalise(shapes.col(i));
  }
  Vector mean;
  find_mean(shapes, mean);
  return mean;
}

// Of a closed shape, between its points by a parabola, so that it does not jump when the shape changes a
// little.
double farthest_place(const Vector& shape) {
  const Vector reach = points_of(shape).rowwise().norm();
  Index peak;
  reach.maxCoeff(&peak);
  const double before = reach[(peak + kMatchSteps - 1) % kMatchSteps],
               after = reach[(peak + 1) % kMatchSteps];
  return (double(peak) + 0.5 * (after - before) / (2 * reach[peak] - before - after + 1e-9)) / kMatchSteps;
}

// Keeps the curves that cover the stretch which most of them have, and returns that stretch.
Extent keep_long_curves(MatchedCurves& curves) {
  std::vector<double> froms, tos;
  for (const MatchedCurve& curve : curves) {
    froms.push_back(extent_of(curve.match->path).from);
    tos.push_back(extent_of(curve.match->path).to);
  }
  std::sort(froms.begin(), froms.end());
  std::sort(tos.rbegin(), tos.rend());
  const size_t cut = size_t((1 - kShortShare) * double(curves.size()) + 1e-9);
  const Extent usual{froms[cut], tos[cut]};
  const auto is_short = [&](const MatchedCurve& curve) {
    return extent_of(curve.match->path).from > usual.from || extent_of(curve.match->path).to < usual.to;
  };
  curves.erase(std::remove_if(curves.begin(), curves.end(), is_short), curves.end());
  return usual.to - usual.from > kShortestExtent ? usual : extent_of(curves[0].match->path);
}

// Returns the curves to average.
MatchedCurves respace(const MatchedCurves& all, Ends ends, bool given) {
  MatchedCurves kept = all;
  Extent extent;
  if (ends == Ends::kFree) extent = keep_long_curves(kept);
  if (ends == Ends::kClosed && !given) {
    extent.from = farthest_place(mean_shape(all));
    extent.to = extent.from + 1;
  }
  resample_paths(all, Vector::LinSpaced(kMatchSteps + 1, extent.from, extent.to));

  Vector mean = Vector::Zero(kMatchSteps + 1);
  for (const MatchedCurve& curve : kept) {
    const Vector& path = curve.match->path;
    mean.array() += (path.array() - path[0]) / (path[kMatchSteps] - path[0]);
  }
  const Vector even = Vector::LinSpaced(kMatchSteps + 1, 0, mean[kMatchSteps]);
  resample_paths(all, even.unaryExpr([&](double position) { return place_of(mean, position); }));
  return kept;
}

Contexts mean_contexts(const MatchedCurves& curves, const Work& work) {
  const Index count = Index(curves.size());
  const bool closed = curves[0].prepared->closed();
  std::vector<Contexts> sums((count + kSpecimensPerBlock - 1) / kSpecimensPerBlock,
                             Contexts::Zero(kContextRows, points_along(kMatchSteps, closed)));
  work.for_blocks(count, kSpecimensPerBlock, [&](Index begin, Index end) {
    Contexts& sum = sums[begin / kSpecimensPerBlock];
    for (Index i = begin; i < end; ++i) {
      const Contexts& own = curves[i].prepared->contexts(curves[i].match->orientation);
      const Vector& path = curves[i].match->path;
      for (Index j = 0; j < sum.cols(); ++j) {
        const double place = closed ? path[j] - std::floor(path[j]) : std::clamp(path[j], 0.0, 1.0);
        const Index before = std::min(Index(kMatchSteps * place), kMatchSteps - 1);
        const float past = float(kMatchSteps * place - double(before));
        sum.col(j).head<kContextRows>() += (1 - past) * own.col(before).head<kContextRows>() +
                                           past * own.col((before + 1) % own.cols()).head<kContextRows>();
      }
    }
  });
  for (size_t i = 1; i < sums.size(); ++i) sums[0] += sums[i];
  return sums[0] / float(count);
}

// Each landmark goes where most curves have it, of those that agree on the landmarks before it. So a shape
// that matches either way round still gets them all one way round.
Vector landmark_places(const MatchedCurves& curves) {
  const bool closed = curves[0].prepared->closed();
  Vector places = Vector::Constant(curves[0].prepared->landmarks().size(), NAN);
  std::vector<bool> dissents(curves.size());
  for (Index l = 0; l < places.size(); ++l) {
    std::vector<double> seen(curves.size(), NAN), agreeing, dissenting;
    for (size_t i = 0; i < curves.size(); ++i) {
      const auto& [prepared, match, pose] = curves[i];
      if (std::isnan(prepared->landmarks()[l])) continue;
      seen[i] = place_along(prepared->curve(match->orientation), match->path, prepared->landmarks()[l]);
      (dissents[i] ? dissenting : agreeing).push_back(seen[i]);
    }
    if (agreeing.empty() && dissenting.empty()) continue;
    places[l] = densest(agreeing.empty() ? dissenting : agreeing, closed);
    for (size_t i = 0; i < curves.size(); ++i) {
      if (std::abs(closed ? wrapped(seen[i] - places[l]) : seen[i] - places[l]) > kDissentingMiss)
        dissents[i] = true;
    }
  }
  return places;
}

// Turns the template's shape, and sets its place, as the curves lie in their specimens on average.
void place_in_frame(const MatchedCurves& curves, CurveTemplate& reference) {
  Complex centre = 0, direction = 0;
  double radius = 0;
  for (const auto& [prepared, match, pose] : curves) {
    describe_match(*prepared, reference, *match);
    centre += pose.undo(match->centre);
    radius += match->radius / std::abs(pose.factor);
    direction += match->factor / pose.factor;
  }
  reference.centre = centre / double(curves.size());
  reference.radius = radius / double(curves.size());
  const Complex turn = std::polar(1.0, std::arg(direction));
  const Vector shape = std::exchange(reference.shape, Vector::Zero(reference.shape.size()));
  add_multiple(reference.shape, turn, shape);
  for (const MatchedCurve& curve : curves) curve.match->factor /= turn;
}

// By the median, as of a Laplace distribution, since up to half of the curves may yet be the wrong way round.
double landmark_spread(const MatchedCurves& curves, const CurveTemplate& reference) {
  std::vector<double> misses;
  for (const auto& [prepared, match, pose] : curves) {
    if (const Index known = (prepared->landmarks() + reference.landmarks).array().isFinite().count())
      misses.push_back(match->landmark_miss / double(known));
  }
  return std::clamp(misses.empty() ? 0 : median_spread(misses).centre / std::log(2), kLeastLandmarkSpread,
                    kMostLandmarkSpread);
}

void average(const MatchedCurves& curves, bool given, CurveTemplate& reference, const Work& work) {
  const MatchedCurves kept = respace(curves, reference.ends, given);
  reference.contexts = mean_contexts(kept, work);
  reference.shape = mean_shape(kept);
  if (reference.profile.size() > 0) {
    reference.profile.setZero();
    for (const MatchedCurve& curve : kept) reference.profile += profile_along(*curve.prepared, *curve.match);
    reference.profile.normalize();
  }
  reference.landmarks = landmark_places(curves);
  place_in_frame(curves, reference);
  reference.landmark_spread = landmark_spread(curves, reference);
  std::vector<double> twists;
  for (const auto& [prepared, match, pose] : curves) twists.push_back(turn_of(match->factor / pose.factor));
  reference.twist =
      curves.size() < kFewestForTwist ? kFirstTwist : fit_angle_prior(twists, 0, kStrayPartsExpected);
}

// That of its first curve, which follows from the shape, or else one in which its points are of about unit
// size.
Similarity frame_of(Specimen& specimen) {
  for (std::optional<PreparedCurve>& prepared : specimen.curves) {
    if (prepared) return prepared->curve(0).frame();
  }
  Similarity frame{1e-100, NAN};
  for (Complex point : specimen.points) {
    if (!is_known(frame.shift)) frame.shift = point;
    if (std::abs(point - frame.shift) > std::abs(frame.factor)) frame.factor = point - frame.shift;
  }
  return frame;
}

}  // namespace

Extent extent_of(const Vector& path) { return {place_of(path, 0), place_of(path, 1)}; }

double follow(const VectorView& path, double place, bool closed) {
  return closed ? cyclic_value_at(path, place) : value_at(path, place);
}

Template template_of(Specimen& specimen, const Specimens& others, const std::vector<Ends>& ends) {
  const Similarity frame = frame_of(specimen);
  Template reference{{}, (specimen.points - frame.shift) / frame.factor};
  for (size_t c = 0; c < ends.size(); ++c) {
    const auto other =
        std::find_if(others.begin(), others.end(), [&](auto* one) { return one->curves[c].has_value(); });
    require(other != others.end(), "a curve is missing on every specimen that the model can be learned from");
    PreparedCurve& prepared = specimen.curves[c] ? *specimen.curves[c] : *(*other)->curves[c];
    CurveMatch itself{0, 0, Vector::LinSpaced(kMatchSteps + 1, 0, 1)};
    CurveTemplate curve{ends[c], prepared.contexts(0), shape_along(prepared, itself)};
    normalise(curve.shape);
    if (specimen.curves[c]) {
      place_in_frame({{&prepared, &itself, frame}}, curve);
      curve.twist = kFirstTwist;
    }
    reference.curves.push_back(std::move(curve));
  }
  return specimen.flipped.value_or(false) ? mirrored_template(std::move(reference)) : reference;
}

Template mean_template(const Specimens& specimens, std::vector<Registration>& registrations,
                       const Template& reference, bool given, const Work& work) {
  Template mean = reference;
  for (size_t c = 0; c < mean.curves.size(); ++c) {
    MatchedCurves curves;
    for (size_t i = 0; i < specimens.size(); ++i) {
      if (auto& match = registrations[i].curves[c])
        curves.push_back({&*specimens[i]->curves[c], &*match, registrations[i].pose});
    }
    if (!curves.empty()) average(curves, given, mean.curves[c], work);
  }
  for (Index k = 0; k < mean.points.size(); ++k) {
    double count = 0;
    for (size_t i = 0; i < specimens.size(); ++i) {
      const Complex point = registrations[i].pose.undo(specimens[i]->point(k, registrations[i].flipped));
      if (!is_known(point)) continue;
      ++count;
      mean.points[k] = count == 1 ? point : mean.points[k] + (point - mean.points[k]) / count;
    }
  }
  return mean;
}

Template mirrored_template(Template reference) {
  reference.points = reference.points.conjugate();
  for (CurveTemplate& curve : reference.curves) {
    Points points = points_of(curve.shape).colwise().reverse();
    points.col(1) *= -1;
    curve.shape = shape_of(points);
    curve.contexts = reversed_mirror_contexts(curve.contexts);
    curve.profile.colwise().reverseInPlace();
    curve.centre = std::conj(curve.centre);
    curve.landmarks = 1 - curve.landmarks.array();
    curve.twist.centre *= -1;
  }
  return reference;
}

}  // namespace mdlshape
