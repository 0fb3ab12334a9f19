#include "mdl/correspond.h"

#include "geometry/smoothing.h"
#include "mdl/corrections.h"
#include "mdl/landmarks.h"
#include "mdl/resolution.h"
#include "support/spread.h"

namespace mdlshape {
namespace {

// Holds the knots' mean against a drift of all marks together. Half or twice as much changes the error
// against landmarks by under 2%, which is what "little" means in the comments of mdl/ and start/.
constexpr double kNodeWeight = 1000;
// Trades even cover of the outline against following its features.
constexpr double kSpacingWeight = 60;
// A little above the curvature's, so that an image which shows anatomy outweighs a faint bend.
constexpr double kImageWeight = 120;
// Passes without curvature, which cannot draw a corner from far away. Half or twice as many change little.
constexpr int kRoughPasses = 3;
// Each halving costs a whole search, and below a quarter the two weights no longer hold corners together.
constexpr int kMostHalvings = 2;
// In nats for each curve. The joint search learns only sums, which settle long before the knots do.
constexpr double kJointTolerance = 0.4;
// Of the template. It keeps one very short fragment from shrinking the stretch that all curves are marked on.
constexpr double kLeastSharedStretch = 0.15;
// Of the description length. A saving under this is no better than even spacing.
constexpr double kLeastSavedShare = 0.01;

using Members = std::vector<FittedSpecimen*>;

void find_starts(std::vector<FittedSpecimen>& all, Atlas& atlas, const Work& work) {
  Specimens specimens;
  for (FittedSpecimen& fitted : all) specimens.push_back(&fitted.specimen);
  std::vector<Ends> ends;
  for (const CurveAtlas& curve : atlas.curves) ends.push_back(curve.ends);
  std::vector<RegisteredStart> starts;
  std::tie(atlas.starts, starts) = search_starts(specimens, ends, atlas.rules, work);
  for (size_t i = 0; i < all.size(); ++i) all[i].start = std::move(starts[i]);
}

// Those that are optimised jointly. Curves that stand in for missing ones would bias the local
// terms, so specimens with such are let in only as far as it takes to have half of the set.
Members choose_members(std::vector<FittedSpecimen>& all, const Atlas& atlas) {
  Members members, incomplete, excluded;
  for (FittedSpecimen& fitted : all) {
    if (fitted.is_excluded(atlas)) {
      excluded.push_back(&fitted);
    } else if (fitted.lacks_curves) {
      incomplete.push_back(&fitted);
    } else {
      members.push_back(&fitted);
    }
  }
  for (FittedSpecimen* fitted : incomplete) {
    Members& group = 2 * members.size() < all.size() ? members : excluded;
    group.push_back(fitted);
  }
  while (members.size() < 2) {
    members.push_back(excluded.back());
    excluded.pop_back();
  }
  return members;
}

// Spreads the knots over the stretch of the template that all members cover. Skips a member that would shrink
// that stretch too far.
void cut_to_shared_stretch(const Members& members, size_t c, CurveAtlas& curve) {
  Extent shared{-1, 2};
  for (const FittedSpecimen* member : members) {
    const Extent own = extent_of(member->match(c).path);
    const Extent less{std::max(shared.from, own.from), std::min(shared.to, own.to)};
    if (less.to - less.from > kLeastSharedStretch) shared = less;
  }
  curve.places.setLinSpaced(shared.from, shared.to);
}

Matrix knots_of(const Members& members) {
  Matrix knots(members[0]->knots.size(), members.size());
  for (size_t i = 0; i < members.size(); ++i) knots.col(i) = members[i]->knots;
  return knots;
}

// The marks stay where they are on average: it is how they differ between specimens that is sought.
Cost joint_cost(const Members& members, const Matrix& knots, const Atlas& atlas, const Weights& weights,
                const Work& work) {
  std::vector<Configuration> configurations;
  for (FittedSpecimen* member : members) configurations.push_back(member->configuration(atlas));
  const Layout layout = atlas.layout();
  std::vector<Vector> targets;
  for (const CurveLayout& curve : layout.curves)
    targets.push_back(curve.hierarchy.mean_parameters(curve.rows_of(knots)));
  return {std::move(configurations), layout, weights, std::move(targets), work};
}

// Minimises the joint cost, and adds what it learns to the atlas. A rough pass can come first.
SearchSummary optimise_jointly(const Members& members, int passes, double tolerance, bool roughly_first,
                               Atlas& atlas, const Work& work) {
  const Layout layout = atlas.layout();
  Matrix knots = knots_of(members), movable(knots.rows(), knots.cols());
  for (size_t i = 0; i < members.size(); ++i) movable.col(i) = members[i]->pin(atlas, layout, knots.col(i));
  double done = 0;
  const Work steady = work.held_at(done);
  Cost cost = joint_cost(members, knots, atlas, atlas.weights, steady);
  if (roughly_first) {
    Cost rough = joint_cost(members, knots, atlas, atlas.rough_weights(), steady);
    NewtonSearch(rough, movable).run(knots, kRoughPasses, kJointTolerance);
  }
  const SearchSummary summary =
      NewtonSearch(cost, movable).run(knots, passes, tolerance, [&] { done += (1 - done) / 8; });
  atlas.statistics = cost.statistics();
  atlas.highest_cost = cost.costs_alone().maxCoeff();
  for (size_t i = 0; i < members.size(); ++i) {
    members[i]->knots = knots.col(i);
    members[i]->is_placed = false;
  }
  return summary;
}

// Lets go of the joint search's own knots, so that each specimen has the marks that place_marks gives it.
void place_alone(const Members& members, const Atlas& atlas, const Work& work) {
  work.for_blocks(Index(members.size()), kSpecimensPerBlock, [&](Index begin, Index end) {
    Fitter fitter(atlas);
    for (Index i = begin; i < end; ++i) {
      if (!members[i]->is_placed) fitter.fit(*members[i]);
    }
  });
}

// Whether the members' marks have a shorter description than evenly spaced ones between the same ends.
bool is_compact(const Members& members, const Atlas& atlas, const Work& work) {
  const Matrix knots = knots_of(members);
  Matrix even = knots;
  Cost cost = joint_cost(members, knots, atlas, {atlas.weights.sigma_cut}, work);
  for (const CurveLayout& curve : cost.layout().curves) {
    for (Index i = 0; i < even.cols(); ++i) {
      auto own = curve.rows_of(even.col(i));
      const Vector path = with_end(own, curve.hierarchy.closed());
      own = Vector::LinSpaced(path.size(), path[0], path[path.size() - 1]).head(own.size());
    }
  }
  return cost.shape_length(knots) < (1 - kLeastSavedShare) * cost.shape_length(even) + 0.1;
}

// On smooth curves that differ little, following every faint bend can cost more than the model saves. The
// weights of curvature and elasticity are then halved, unless images guide the marks.
SearchSummary optimise_compactly(const Members& members, int passes, Atlas& atlas, const Work& work) {
  double tolerance = kJointTolerance;
  for (int halvings = 0;; ++halvings) {
    const bool is_first = halvings == 0;
    const SearchSummary summary =
        optimise_jointly(members, passes, tolerance, is_first, atlas, work.part(is_first ? 0 : 1, 1));
    if (halvings == kMostHalvings || atlas.starts.reference.has_profiles()) return summary;
    place_alone(members, atlas, work.part(1, 1));
    if (is_compact(members, atlas, work.part(1, 1))) return summary;
    atlas.weights.curvature /= 2;
    atlas.weights.elastic /= 2;
    atlas.fit_tolerance /= 4;
    tolerance /= 4;
  }
}

// Landmarks that most specimens have can lead the search. Others come in once the marks correspond, so that
// they bend no curve against the rest.
bool mostly_known(const Members& members) {
  Index known = 0, all = 0;
  for (const FittedSpecimen* member : members) {
    for (const std::optional<PreparedCurve>& prepared : member->specimen.curves) {
      known += prepared->landmarks().array().isFinite().count();
      all += prepared->landmarks().size();
    }
  }
  return 2 * known > all;
}

void move_knots_onto_landmarks(const Members& members, size_t c, Atlas& atlas) {
  CurveAtlas& curve = atlas.curves[c];
  const CurveLayout layout = atlas.layout().curves[c];
  const auto path_of = [&](FittedSpecimen* member) {
    return with_end(layout.rows_of(member->knots), curve.closed());
  };
  Vector places = atlas.starts.reference.curves[c].landmarks;
  for (Index l = 0; l < places.size(); ++l) {
    std::vector<double> seen;
    for (FittedSpecimen* member : members) {
      const double known = member->specimen.curves[c]->landmarks()[l];
      if (std::isnan(known)) continue;
      const double place = place_along(member->curve(c), path_of(member), known);
      seen.push_back(curve.closed() ? place - std::round(place - places[l]) : place);
    }
    if (!seen.empty()) places[l] = median_spread(seen).centre;
  }
  require(places.allFinite(),
          "the landmarks are known only on outliers or mirror images; label a typical outline, or use "
          "reflect=True");
  const LandmarkGrid grid = grid_through(places, curve.ends, curve.arcs, curve.steps);
  const Vector before = with_end(curve.places, curve.closed());
  curve.places = grid.places.unaryExpr([&](double place) { return value_at(before, place); });
  curve.landmark_knots = grid.knots;
  for (FittedSpecimen* member : members)
    layout.rows_of(member->knots) = knots_along(path_of(member), grid.places, curve.ends);
}

// Adds to the atlas where the knots lie, and the statistics of the set at its shortest description.
SearchSummary learn_marks(std::vector<FittedSpecimen>& all, int passes, Atlas& atlas, const Work& work) {
  const Members members = choose_members(all, atlas);
  for (size_t c = 0; c < atlas.curves.size(); ++c) {
    if (atlas.curves[c].ends == Ends::kFree) cut_to_shared_stretch(members, c, atlas.curves[c]);
  }
  const Layout layout = atlas.layout();
  for (FittedSpecimen* member : members) member->knots = member->knots_on_paths(atlas, layout);
  SearchSummary summary;
  const bool landmarks_lead = mostly_known(members);
  if (atlas.slides_by_mdl && !landmarks_lead)
    summary = optimise_compactly(members, passes, atlas, work.part(0, 0.9));
  bool has_landmarks = false;
  for (size_t c = 0; c < atlas.curves.size(); ++c) {
    if (atlas.starts.reference.curves[c].landmarks.size() == 0) continue;
    move_knots_onto_landmarks(members, c, atlas);
    has_landmarks = true;
  }
  if (atlas.slides_by_mdl && has_landmarks)
    summary = optimise_jointly(members, passes, kJointTolerance, landmarks_lead, atlas,
                               work.part(landmarks_lead ? 0 : 0.9, 1));
  return summary;
}

// The marks of an open curve are numbered the way that it was traced on most specimens.
void choose_directions(const SpecimenSet& set, std::vector<FittedSpecimen>& all, Atlas& atlas) {
  const std::vector<Index> parts = curve_parts(set);
  for (size_t c = 0; c < parts.size(); ++c) {
    Index lead = 0;
    for (Index i = 0; i < set.size(); ++i) {
      if (set.has(i, parts[c])) lead += all[i].curve(c).backwards() ? 1 : -1;
    }
    atlas.curves[c].reversed = !atlas.curves[c].closed() && lead > 0;
  }
}

}  // namespace

Correspondence correspond(const SpecimenSet& set, const Annotations& annotations,
                          const CorrespondOptions& options, const Work& work) {
  require(set.size() >= 2, "a model needs at least two specimens");
  require(options.sigma_cut > 0 && options.passes >= 1, "an option is out of range");
  check_annotations(set, annotations);
  Correspondence result{
      {options.rules,
       {options.sigma_cut, kNodeWeight, options.curvature, options.elastic, kSpacingWeight, kImageWeight},
       options.slides_by_mdl,
       lay_out_curves(set, annotations, options.steps, options.rules)}};
  Atlas& atlas = result.atlas;
  std::vector<FittedSpecimen> all(set.size());
  work.part(0, 0.05).for_blocks(set.size(), kSpecimensPerBlock, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) all[i].specimen = make_specimen(set, annotations, i, atlas);
  });
  find_starts(all, atlas, work.part(0.05, 0.05));
  choose_directions(set, all, atlas);
  apply_corrections(annotations.corrections, all, atlas, work.part(0.2, 0.2));
  for (FittedSpecimen& fitted : all) fitted.complete(atlas);
  if (!atlas.curves.empty()) result.summary = learn_marks(all, options.passes, atlas, work.part(0.3, 0.9));

  Members everyone;
  for (FittedSpecimen& fitted : all) everyone.push_back(&fitted);
  place_alone(everyone, atlas, work.part(0.9, 1));
  result.placement = Placement(set.size(), atlas);
  for (Index i = 0; i < set.size(); ++i) result.placement.record(set, i, all[i], atlas);
  return result;
}

}  // namespace mdlshape
