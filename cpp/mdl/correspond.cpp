#include "mdl/correspond.h"

#include "geometry/procrustes.h"
#include "geometry/smoothing.h"
#include "mdl/landmarks.h"
#include "support/spread.h"

namespace mdlshape {
namespace {

constexpr Index kFewestArcs = 32, kMostArcs = 128;
constexpr double kNodeWeight = 1000, kSpacingWeight = 60;
constexpr int kJointIterations = 10, kMostHalvings = 2;
constexpr double kJointTolerance = 0.03;  // of what one step promises; a whole pass must gain ten times that

Guide empty_guide(const OutlineSet& outlines, Index landmarks, const CorrespondOptions& options) {
  const Weights weights{options.sigma_cut, kNodeWeight, options.curvature, options.elastic, kSpacingWeight};
  Guide guide{options.rules, options.n_marks, weights, kFewestArcs};
  while (guide.arcs < std::min(2 * landmarks, kMostArcs)) guide.arcs *= 2;
  guide.places = Vector::LinSpaced(guide.arcs + 1, 0, 1).head(guide.arcs + !outlines.closed());
  if (options.rules.given && outlines.closed()) {
    Index clockwise = 0;
    for (Index i = 0; i < outlines.size(); ++i) clockwise += outlines[i].signed_area() < 0;
    guide.clockwise = 2 * clockwise > outlines.size();
  }
  return guide;
}

// An outline, what the start search made of it, and where its knots are now.
struct Specimen {
  Subject subject;
  Verdict verdict = {};
  Fit fit = {};

  const Start& start() const { return verdict.candidates[fit.candidate]; }
  const SmoothCurve& curve() { return subject.curve(start().way); }
  Vector path() const { return with_end(fit.knots, subject.closed()); }
  double margin() const { return sureness(verdict.candidates); }
};

using Specimens = std::vector<Specimen*>;

void find_starts(std::vector<Specimen>& specimens, Guide& guide, const Work& work) {
  Subjects subjects;
  for (Specimen& specimen : specimens) subjects.push_back(&specimen.subject);
  guide.starts = search_starts(subjects, guide.rules, work);
  work.for_blocks(Index(specimens.size()), kSubjectsPerBlock, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i)
      specimens[i].verdict = judge(specimens[i].subject, guide.starts, guide.rules);
  });
}

// An outline that shares next to nothing with the others is not waited for.
void cut_to_shared_part(const Specimens& members, Guide& guide) {
  Window shared{-1, 2};
  for (const Specimen* member : members) {
    const Window own = window_of(member->start());
    const Window less{std::max(shared.from, own.from), std::min(shared.to, own.to)};
    if (less.to - less.from > 0.15) shared = less;
  }
  guide.places.setLinSpaced(shared.from, shared.to);
}

void put_knots_on_paths(const Specimens& members, const Guide& guide) {
  for (Specimen* member : members)
    member->fit.knots = knots_along(member->start().path, guide.places, guide.rules.ends);
}

// `done` is the fraction of the work that is reported.
Descent descend(Cost& cost, const Matrix& movable, int passes, Matrix& knots, double& done) {
  GradientSearch search(cost, movable);
  Descent descent;
  for (int pass = 0; pass < passes && descent.stop == Stop::kPasses; ++pass) {
    done += (1 - done) / 4;
    descent.stop = search.pass(knots, kJointIterations, kJointTolerance);
    if (pass == 0) descent.costs.push_back(search.first_value());
    descent.costs.push_back(search.value());
    if (search.first_value() - search.value() < 10 * kJointTolerance) descent.stop = Stop::kConverged;
  }
  return descent;
}

// Minimises the joint cost, and adds what it learns to the guide.
Descent optimise_jointly(const Specimens& members, int passes, Guide& guide, const Work& work) {
  const Hierarchy hierarchy = guide.hierarchy();
  const Index count = Index(members.size());
  std::vector<const Curve*> curves;
  Matrix knots(hierarchy.knot_count(), count), movable = Matrix::Ones(knots.rows(), count);
  for (Index i = 0; i < count; ++i) {
    Specimen& member = *members[i];
    curves.push_back(&member.curve());
    knots.col(i) = member.fit.knots;
    member.fit.disordered = !pin_landmarks(member.curve(), member.subject.landmarks(), guide.landmark_knots,
                                           knots.col(i), movable.col(i));
  }
  // The marks stay where they are on average: it is how they differ between outlines that is sought.
  const Vector target = hierarchy.mean_parameters(knots);
  double done = 0;
  const Work steady = work.held_at(done);
  if (guide.landmark_knots.size() == 0) {
    Cost rough(curves, hierarchy, Guide::kStride, guide.rough_weights(), target, steady);
    GradientSearch(rough, movable).pass(knots, kJointIterations, kJointTolerance);
  }
  Cost cost(std::move(curves), hierarchy, Guide::kStride, guide.weights, target, steady);
  const Descent descent = descend(cost, movable, passes, knots, done);

  guide.summary = cost.summary();
  guide.highest_cost = cost.costs_alone().maxCoeff();
  guide.examples = {Eigen::MatrixXf(Examples::kShapeRows, count), knots};
  for (Index i = 0; i < count; ++i) {
    members[i]->fit.knots = knots.col(i);
    guide.examples.set(i, members[i]->subject, members[i]->start(), guide.starts.pattern, knots.col(i));
  }
  return descent;
}

void fit_each_alone(const Specimens& specimens, const Guide& guide, const Work& work) {
  work.for_blocks(Index(specimens.size()), kSubjectsPerBlock, [&](Index begin, Index end) {
    Fitter fitter(guide);
    for (Index i = begin; i < end; ++i) {
      specimens[i]->fit = fitter.fit(specimens[i]->subject, specimens[i]->verdict.candidates);
    }
  });
}

// A model is too kind to the outlines that it was built from, so the unsure ones are left out of the one that
// judges them. Where most are unsure, some have to go in.
void choose_among_close_starts(Specimens members, Guide& guide, const Work& work) {
  std::stable_sort(members.begin(), members.end(),
                   [](Specimen* a, Specimen* b) { return a->margin() > b->margin(); });
  const auto is_unsure = [](const Specimen* member) { return member->margin() <= kContestedMargin; };
  const auto unsure =
      std::find_if(members.begin() + std::max<size_t>(2, members.size() / 2), members.end(), is_unsure);
  if (unsure == members.end()) return;
  put_knots_on_paths(members, guide);
  optimise_jointly({members.begin(), unsure}, 1, guide, work.part(0, 0.7));
  fit_each_alone({unsure, members.end()}, guide, work.part(0.7, 1));
}

// Of the members' marks, or of evenly spaced ones between the same ends.
double length_of_marks(const Specimens& members, const Guide& guide, bool even) {
  const Index marks = Guide::kModelSteps + (guide.rules.ends != Ends::kClosed);
  const Vector places = Vector::LinSpaced(Guide::kModelSteps + 1, 0, 1).head(marks);
  Matrix shapes(2 * marks, members.size());
  for (size_t i = 0; i < members.size(); ++i) {
    Vector path = members[i]->path();
    if (even) path.setLinSpaced(double(path[0]), double(path[path.size() - 1]));
    shapes.col(i) = shape_of(
        members[i]->curve().at(places.unaryExpr([&](double place) { return value_at(path, place); })));
  }
  return description_length(std::move(shapes), guide.weights.sigma_cut, Work());
}

// On smooth outlines that differ little, following every faint bend can cost more than the model saves. The
// local terms then give way.
Descent optimise_compactly(const Specimens& members, int passes, Guide& guide, const Work& work) {
  for (int halvings = 0;; ++halvings) {
    put_knots_on_paths(members, guide);
    const Descent descent =
        optimise_jointly(members, passes, guide, halvings == 0 ? work.part(0, 1) : work.part(1, 1));
    if (halvings == kMostHalvings ||
        length_of_marks(members, guide, false) < 0.99 * length_of_marks(members, guide, true) + 0.1) {
      return descent;
    }
    guide.weights.curvature /= 2;
    guide.weights.elastic /= 2;
  }
}

// Landmarks come in once the marks correspond, so that they bend no outline against the others.
void move_knots_onto_landmarks(const Specimens& members, Guide& guide) {
  const bool closed = guide.rules.ends == Ends::kClosed;
  Vector places = guide.starts.evidence.landmarks;
  for (Index l = 0; l < places.size(); ++l) {
    std::vector<double> seen;
    for (Specimen* member : members) {
      const double known = member->subject.landmarks()[l];
      if (std::isnan(known)) continue;
      const double place = template_place(member->subject, {member->start().way, 0, member->path()}, known);
      seen.push_back(closed ? place - std::round(place - places[l]) : place);
    }
    if (!seen.empty()) places[l] = median_spread(seen).centre;
  }
  require(places.allFinite(),
          "the landmarks are known only on outliers or mirror images; label a typical outline, or use "
          "reflect=True");
  const LandmarkGrid grid =
      grid_through(places, guide.rules.ends, guide.arcs, std::max<Index>(guide.arcs / guide.n_marks, 1));
  const Vector before = with_end(guide.places, closed);
  guide.places = grid.places.unaryExpr([&](double place) { return value_at(before, place); });
  guide.landmark_knots = grid.knots;
  for (Specimen* member : members)
    member->fit.knots = knots_along(member->path(), grid.places, guide.rules.ends);
}

}  // namespace

Learned correspond(const OutlineSet& outlines, const RowMatrix& landmarks, const CorrespondOptions& options,
                   const Work& work) {
  const Index count = outlines.size();
  require(
      count >= 2 && landmarks.rows() == count && outlines.closed() == (options.rules.ends == Ends::kClosed),
      "a model needs at least two outlines, all of its kind, with a row of landmarks each");
  require(landmarks.cols() <= kMostArcs, "there may be at most 128 landmarks");
  require(options.sigma_cut > 0 && options.passes >= 1 && options.n_marks >= 4, "an option is out of range");
  Learned result{empty_guide(outlines, landmarks.cols(), options)};
  Guide& guide = result.guide;
  std::vector<Specimen> specimens;
  for (Index i = 0; i < count; ++i) {
    work.report(0);
    specimens.push_back({make_subject(outlines[i], landmarks.row(i), guide)});
  }
  find_starts(specimens, guide, work.part(0.05, 0.05));

  Specimens members, strangers;
  for (Specimen& specimen : specimens) {
    const bool strange = specimen.verdict.outlier || (specimen.verdict.mirrored && !guide.starts.mixed);
    (strange ? strangers : members).push_back(&specimen);
  }
  for (; members.size() < 2; strangers.pop_back()) members.push_back(strangers.back());
  if (guide.rules.ends == Ends::kFree) cut_to_shared_part(members, guide);
  choose_among_close_starts(members, guide, work.part(0.2, 0.3));

  result.descent = optimise_compactly(members, options.passes, guide, work.part(0.3, 0.95));
  if (landmarks.cols() > 0) {
    move_knots_onto_landmarks(members, guide);
    result.descent = optimise_jointly(members, options.passes, guide, work.part(0.95, 1));
  }
  fit_each_alone(strangers, guide, work.part(1, 1));

  // The marks of open outlines are numbered the way that most of them were traced.
  Index backwards = 0;
  for (Specimen& specimen : specimens) backwards += specimen.curve().backwards();
  guide.reversed = !outlines.closed() && 2 * backwards > count;
  result.placement = Placement(count, guide);
  for (Index i = 0; i < count; ++i) {
    result.placement.record(i, specimens[i].subject, specimens[i].verdict, specimens[i].fit, guide);
  }
  return result;
}

}  // namespace mdlshape
