#include "start/averaging.h"

#include "geometry/procrustes.h"
#include "geometry/smoothing.h"

namespace mdlshape {
namespace {

void resample_paths(std::vector<Start>& starts, const Vector& places, bool closed) {
  for (Start& start : starts) {
    start.path = places.unaryExpr([&](double place) { return follow(start.path, place, closed); }).eval();
  }
}

Vector mean_shape(const Subjects& subjects, const std::vector<Start>& starts) {
  Matrix shapes(2 * (kMatchSteps + !subjects[0]->closed()), subjects.size());
  for (size_t i = 0; i < subjects.size(); ++i) shapes.col(i) = shape_along(*subjects[i], starts[i]);
  Vector mean;
  find_mean(shapes, mean);
  return mean;
}

// The part of the template that every path has on its curve. An outline that shares little is not waited for.
Window shared_window(const std::vector<Start>& starts) {
  Window shared{-1, 2};
  for (const Start& start : starts) {
    const Window own{std::max(shared.from, place_of(start.path, 0)),
                     std::min(shared.to, place_of(start.path, 1))};
    if (own.to - own.from > 0.3) shared = own;
  }
  return shared;
}

void respace(const Subjects& subjects, std::vector<Start>& starts, MatchRules rules) {
  const bool closed = rules.ends == Ends::kClosed;
  Window window;
  if (rules.ends == Ends::kFree) window = shared_window(starts);
  if (closed && !rules.given) {
    Index farthest;
    points_of(mean_shape(subjects, starts)).rowwise().squaredNorm().maxCoeff(&farthest);
    window = {double(farthest) / kMatchSteps, double(farthest) / kMatchSteps + 1};
  }
  resample_paths(starts, Vector::LinSpaced(kMatchSteps + 1, window.from, window.to), closed);

  Vector mean = Vector::Zero(kMatchSteps + 1);
  for (const Start& start : starts) {
    mean.array() += (start.path.array() - start.path[0]) / (start.path[kMatchSteps] - start.path[0]);
  }
  const Vector even = Vector::LinSpaced(kMatchSteps + 1, 0, mean[kMatchSteps]);
  resample_paths(starts, even.unaryExpr([&](double position) { return place_of(mean, position); }), closed);
}

void add_contexts(Subject& subject, const Start& start, Ends ends, Contexts& sum) {
  Window window;
  if (ends == Ends::kFree) window = {start.path[0], start.path[kMatchSteps]};
  const Contexts& own = subject.contexts(start.way, window);
  for (Index j = 0; j < sum.cols(); ++j) {
    const double place = (start.path[j] - window.from) / (window.to - window.from);
    const Index nearest =
        std::lround(kMatchSteps * (ends == Ends::kClosed ? place - std::floor(place) : place));
    sum.col(j) += own.col(nearest % own.cols());
  }
}

}  // namespace

double follow(const VectorView& path, double place, bool closed) {
  return closed ? cyclic_value_at(path, place) : value_at(path, place);
}

Template typical_template(const Subjects& subjects, const Work& work) {
  // Sums round each point's rings do not depend on the direction, and sorting them takes out the start.
  const Index count = Index(subjects.size()), points = kMatchSteps + !subjects[0]->closed();
  Eigen::MatrixXf profiles(kRadiusBins * points, count);
  work.for_blocks(count, kSubjectsPerBlock, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      const Contexts& contexts = subjects[i]->contexts(0, {});
      for (Index ring = 0; ring < kRadiusBins; ++ring) {
        auto sums = profiles.col(i).segment(ring * points, points);
        sums = contexts.middleRows<kAngleBins>(ring * kAngleBins).colwise().sum().transpose();
        std::sort(sums.begin(), sums.end());
      }
    }
  });
  const Eigen::VectorXf mean = profiles.rowwise().mean();
  Index typical;
  (profiles.colwise() - mean).colwise().squaredNorm().minCoeff(&typical);
  const Start whole{0, 0, Vector::LinSpaced(kMatchSteps + 1, 0, 1)};
  return {subjects[typical]->contexts(0, {}), shape_along(*subjects[typical], whole)};
}

Template mean_template(const Subjects& subjects, std::vector<Start> starts, MatchRules rules,
                       const Work& work) {
  respace(subjects, starts, rules);
  const Index count = Index(subjects.size());
  std::vector<Contexts> sums(
      (count + kSubjectsPerBlock - 1) / kSubjectsPerBlock,
      Contexts::Zero(kAngleBins * kRadiusBins, kMatchSteps + (rules.ends != Ends::kClosed)));
  work.for_blocks(count, kSubjectsPerBlock, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i)
      add_contexts(*subjects[i], starts[i], rules.ends, sums[begin / kSubjectsPerBlock]);
  });
  for (size_t i = 1; i < sums.size(); ++i) sums[0] += sums[i];
  return {sums[0] / float(count), mean_shape(subjects, starts)};
}

Template mirrored_template(const Template& pattern) {
  Points points = points_of(pattern.shape).colwise().reverse();
  points.col(1) *= -1;
  return {reversed_mirror_contexts(pattern.contexts), shape_of(points)};
}

}  // namespace mdlshape
