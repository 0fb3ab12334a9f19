#include "mdl/correspond.h"

#include "geometry/smoothing.h"
#include "mdl/landmarks.h"
#include "start/spread.h"
#include "support/knob.h"

namespace mdlshape {
namespace {

#define kArcs Index(KNOB(arcs, 32))
#define kNodeWeight KNOB(nodew, 1e4)
#define kSpacingWeight KNOB(spacing, 60)
#define kJointIterations int(KNOB(iter, 10))
#define kJointTolerance KNOB(tol, 0.01)

Guide empty_guide(const OutlineSet& outlines, Index landmarks, const CorrespondOptions& options) {
  const Ends ends = options.rules.ends;
  Guide guide{options.rules,
              options.n_marks,
              {options.sigma_cut, kNodeWeight, options.curvature, options.elastic, kSpacingWeight}};
  for (guide.arcs = kArcs; guide.arcs < 2 * landmarks && guide.arcs < 128;) guide.arcs *= 2;
  guide.places = Vector::LinSpaced(guide.arcs + 1, 0, 1).head(guide.arcs + (ends != Ends::kClosed));
  if (options.rules.given && ends == Ends::kClosed) {
    Index clockwise = 0;
    for (Index i = 0; i < outlines.size(); ++i) clockwise += outlines[i].signed_area() < 0;
    guide.clockwise = 2 * clockwise > outlines.size();
  }
  return guide;
}

class Learner {
 public:
  Learner(std::vector<Subject> subjects, Guide guide, int passes)
      : subjects_(std::move(subjects)),
        fits_(subjects_.size()),
        passes_(passes),
        result_{std::move(guide), {}, {}, Stop::kPasses} {}

  Learned run(const Work& work) {
    find_starts(work.part(0.1, 0.1));
    choose_among_close_starts(work.part(0.3, 0.5));
    optimise(members_, passes_, work.part(0.5, 0.9));
    if (subjects_[0].landmarks().size() > 0) {
      move_knots_onto_landmarks();
      optimise(members_, passes_, work.part(0.9, 1));
    }
    fit_alone(strangers_, work.part(1, 1));
    record_all();
    return std::move(result_);
  }

 private:
  Guide& guide() { return result_.guide; }
  bool closed() { return guide().rules.ends == Ends::kClosed; }

  void find_starts(const Work& work) {
    Subjects all;
    for (Subject& subject : subjects_) all.push_back(&subject);
    guide().starts = search_starts(all, guide().rules, verdicts_, work);
    const auto is_strange = [](const Verdict& verdict) { return verdict.outlier || verdict.mirrored; };
    const bool enough =
        subjects_.size() >= 2 + size_t(std::count_if(verdicts_.begin(), verdicts_.end(), is_strange));
    for (size_t i = 0; i < subjects_.size(); ++i) {
      (enough && is_strange(verdicts_[i]) ? strangers_ : members_).push_back(i);
    }
    if (guide().rules.ends == Ends::kFree) cut_to_shared_part();
    for (size_t i : members_) {
      const Start& start = verdicts_[i].candidates[0];
      fits_[i] = {start.way, first_knots(start, guide()), flags_of(verdicts_[i])};
    }
  }

  // An outline that shares next to nothing with the others is not waited for.
  void cut_to_shared_part() {
    Window shared{-1, 2};
    for (size_t i : members_) {
      const Window own = window_of(verdicts_[i].candidates[0]);
      const Window less{std::max(shared.from, own.from), std::min(shared.to, own.to)};
      if (less.to - less.from > 0.15) shared = less;
    }
    guide().places.setLinSpaced(shared.from, shared.to);
  }

  // A model is too kind to the outlines that it was built from, so the unsure ones are left out of the one
  // that judges them. Where most are unsure, some have to go in.
  void choose_among_close_starts(const Work& work) {
    std::vector<size_t> sure, unsure;
    for (size_t i : members_) (verdicts_[i].candidates.size() > 1 ? unsure : sure).push_back(i);
    if (unsure.empty()) return;
    const auto margin = [&](size_t i) {
      return margin_over(verdicts_[i].candidates[0], verdicts_[i].candidates[1]);
    };
    std::stable_sort(unsure.begin(), unsure.end(), [&](size_t a, size_t b) { return margin(a) > margin(b); });
    for (size_t k = 0; sure.size() < std::max<size_t>(2, members_.size() / 2); ++k) sure.push_back(unsure[k]);

    std::vector<Fit> before = fits_;
    optimise(sure, 1, work.part(0, 0.5));
    fit_alone(unsure, work.part(0.5, 1));
    // Only the choices are kept, so that the result does not depend on which outlines were unsure.
    for (size_t i : unsure) {
      const Start& start = verdicts_[i].candidates[fits_[i].candidate];
      before[i] = {start.way, first_knots(start, guide()), fits_[i].flags, fits_[i].candidate};
    }
    fits_ = std::move(before);
    result_.costs.clear();
  }

  void optimise(const std::vector<size_t>& which, int passes, const Work& work) {
    const Hierarchy hierarchy = guide().hierarchy();
    const Index count = Index(which.size());
    std::vector<const Curve*> curves;
    Matrix knots(hierarchy.knot_count(), count), movable = Matrix::Ones(knots.rows(), count);
    Matrix parameters(hierarchy.node_count(), count);
    for (Index k = 0; k < count; ++k) {
      Subject& subject = subjects_[which[k]];
      Fit& fit = fits_[which[k]];
      curves.push_back(&subject.curve(fit.way));
      knots.col(k) = fit.knots;
      if (!pin_landmarks(subject.curve(fit.way), subject.landmarks(), guide().landmark_knots, knots.col(k),
                         movable.col(k))) {
        fit.flags |= kIsDisordered;
      }
      hierarchy.to_parameters(knots.col(k), parameters.col(k));
    }
    // The marks stay where they are on average: it is how they differ between outlines that is sought.
    double done = 0;
    const Work steady = work.held_at(done);
    Cost cost(std::move(curves), hierarchy, Guide::stride(), guide().weights, parameters.rowwise().mean(),
              steady);
    GradientSearch search(cost, std::move(movable));
    result_.stop = Stop::kPasses;
    for (int pass = 0; pass < passes && result_.stop == Stop::kPasses; ++pass, done += (1 - done) / 3) {
      result_.stop = search.pass(knots, kJointIterations, kJointTolerance);
      if (result_.costs.empty()) result_.costs.push_back(search.first_value());
      result_.costs.push_back(search.value());
      if (search.first_value() - search.value() < KNOB(gain, 0.1)) result_.stop = Stop::kConverged;
    }
    guide().summary = cost.summary();
    guide().examples = {Eigen::MatrixXf(Examples::kShapeRows, count), knots};
    for (Index k = 0; k < count; ++k) {
      const size_t i = which[k];
      fits_[i].knots = knots.col(k);
      guide().examples.set(k, subjects_[i], verdicts_[i].candidates[fits_[i].candidate],
                           guide().starts.pattern, fits_[i].knots);
    }
  }

  // Landmarks come in once the marks correspond, so that they bend no outline against the others.
  void move_knots_onto_landmarks() {
    Vector places = guide().starts.habits.landmarks;
    for (Index l = 0; l < places.size(); ++l) {
      std::vector<double> seen;
      for (size_t i : members_) {
        if (std::isnan(subjects_[i].landmarks()[l])) continue;
        const Start fitted{fits_[i].way, 0, with_end(fits_[i].knots, closed())};
        const double place = template_place(subjects_[i], fitted, subjects_[i].landmarks()[l]);
        seen.push_back(closed() ? place - std::round(place - places[l]) : place);
      }
      if (!seen.empty()) places[l] = median_spread(seen).centre;
    }
    require(places.allFinite(), "a landmark is not known on any outline");
    const LandmarkGrid grid = grid_through(places, guide().rules.ends, guide().arcs,
                                           std::max<Index>(guide().arcs / guide().n_marks, 1));
    guide().landmark_knots = grid.knots;
    const Vector before = with_end(guide().places, closed());
    guide().places = grid.places.unaryExpr([&](double place) { return value_at(before, place); });
    for (size_t i : members_)
      fits_[i].knots = knots_along(with_end(fits_[i].knots, closed()), grid.places, guide().rules.ends);
  }

  void fit_alone(const std::vector<size_t>& which, const Work& work) {
    work.for_blocks(Index(which.size()), kSubjectsPerBlock, [&](Index begin, Index end) {
      Fitter fitter(guide());
      for (Index k = begin; k < end; ++k)
        fits_[which[k]] = fitter.fit(subjects_[which[k]], verdicts_[which[k]]);
    });
  }

  // The marks of open outlines are numbered the way that most of them were traced.
  void record_all() {
    const Index count = Index(subjects_.size());
    Index backwards = 0;
    for (Index i = 0; i < count; ++i) backwards += subjects_[i].curve(fits_[i].way).backwards();
    guide().reversed = !closed() && 2 * backwards > count;
    result_.placement = {RowMatrix(count, guide().n_marks + !closed()), Eigen::VectorXi(count)};
    for (Index i = 0; i < count; ++i) record(subjects_[i], fits_[i], guide(), i, result_.placement);
  }

  std::vector<Subject> subjects_;
  std::vector<Verdict> verdicts_;
  std::vector<Fit> fits_;
  std::vector<size_t> members_, strangers_;
  int passes_;
  Learned result_;
};

}  // namespace

Learned correspond(const OutlineSet& outlines, const RowMatrix& landmarks, const CorrespondOptions& options,
                   const Work& work) {
  require(outlines.size() >= 2 && landmarks.rows() == outlines.size() &&
              outlines.closed() == (options.rules.ends == Ends::kClosed),
          "a model needs at least two outlines, all of its kind, with a row of landmarks each");
  require(options.sigma_cut > 0 && options.passes >= 1 && options.n_marks >= 4, "an option is out of range");
  Guide guide = empty_guide(outlines, landmarks.cols(), options);
  std::vector<Subject> subjects;
  for (Index i = 0; i < outlines.size(); ++i) {
    work.report(0);
    subjects.push_back(make_subject(outlines[i], landmarks.row(i), guide));
  }
  return Learner(std::move(subjects), std::move(guide), options.passes).run(work);
}

Offsets shape_hashes(const OutlineSet& outlines, const Work& work) {
  Offsets hashes(outlines.size());
  work.for_blocks(outlines.size(), 256, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      const Polyline outline = outlines[i];
      const Complex centre = outline.centroid();
      double reach = 0;
      for (Complex vertex : outline.vertices()) reach = std::max(reach, squared(vertex - centre));
      std::uint64_t hash = 0;
      for (double measure : {reach, std::abs(outline.signed_area())}) {
        hash =
            (hash + std::uint64_t(1e7 * measure / outline.length() / outline.length())) * 0x9E3779B97F4A7C15;
        hash ^= hash >> 29;
      }
      hashes[i] = std::int64_t((hash * 0xBF58476D1CE4E5B9) >> 1);
    }
  });
  return hashes;
}

}  // namespace mdlshape
