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

// Keeps the outlines that cover the part which most of them have, and returns that part.
Window keep_long_outlines(Subjects& subjects, std::vector<Start>& starts) {
  std::vector<double> froms, tos;
  for (const Start& start : starts) {
    froms.push_back(window_of(start).from);
    tos.push_back(window_of(start).to);
  }
  std::sort(froms.begin(), froms.end());
  std::sort(tos.rbegin(), tos.rend());
  const Window usual{froms[7 * starts.size() / 10], tos[7 * starts.size() / 10]};
  size_t kept = 0;
  for (size_t i = 0; i < starts.size(); ++i) {
    if (window_of(starts[i]).from > usual.from || window_of(starts[i]).to < usual.to) continue;
    std::swap(subjects[kept], subjects[i]);
    std::swap(starts[kept++], starts[i]);
  }
  subjects.resize(kept);
  starts.resize(kept);
  return usual.to - usual.from > 0.1 ? usual : window_of(starts[0]);
}

void respace(Subjects& subjects, std::vector<Start>& starts, MatchRules rules) {
  const bool closed = rules.ends == Ends::kClosed;
  Window window;
  if (rules.ends == Ends::kFree) window = keep_long_outlines(subjects, starts);
  if (closed && !rules.given) {
    window.from = farthest_place(mean_shape(subjects, starts));
    window.to = window.from + 1;
  }
  resample_paths(starts, Vector::LinSpaced(kMatchSteps + 1, window.from, window.to), closed);

  Vector mean = Vector::Zero(kMatchSteps + 1);
  for (const Start& start : starts) {
    mean.array() += (start.path.array() - start.path[0]) / (start.path[kMatchSteps] - start.path[0]);
  }
  const Vector even = Vector::LinSpaced(kMatchSteps + 1, 0, mean[kMatchSteps]);
  resample_paths(starts, even.unaryExpr([&](double position) { return place_of(mean, position); }), closed);
}

void add_contexts(Subject& subject, const Start& start, Contexts& sum) {
  const Contexts& own = subject.contexts(start.way);
  for (Index j = 0; j < sum.cols(); ++j) {
    const double place =
        subject.closed() ? start.path[j] - std::floor(start.path[j]) : std::clamp(start.path[j], 0.0, 1.0);
    sum.col(j) += own.col(std::lround(kMatchSteps * place) % own.cols());
  }
}

Subject& typical_subject(const Subjects& subjects, const Work& work) {
  // Sums round each point's rings do not depend on the direction, and sorting them takes out the start.
  const Index count = Index(subjects.size()), points = kMatchSteps + !subjects[0]->closed();
  Eigen::MatrixXf profiles(kRadiusBins * points, count);
  work.for_blocks(count, kSubjectsPerBlock, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      const Contexts& contexts = subjects[i]->contexts(0);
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
  return *subjects[typical];
}

}  // namespace

Window window_of(const Start& start) { return {place_of(start.path, 0), place_of(start.path, 1)}; }

double follow(const VectorView& path, double place, bool closed) {
  return closed ? cyclic_value_at(path, place) : value_at(path, place);
}

Template typical_template(const Subjects& subjects, const Work& work) {
  Subject& typical = typical_subject(subjects, work);
  return {typical.contexts(0), shape_along(typical, {0, 0, Vector::LinSpaced(kMatchSteps + 1, 0, 1)})};
}

Template mean_template(Subjects subjects, std::vector<Start> starts, MatchRules rules, const Work& work) {
  respace(subjects, starts, rules);
  const Index count = Index(subjects.size());
  std::vector<Contexts> sums((count + kSubjectsPerBlock - 1) / kSubjectsPerBlock,
                             Contexts::Zero(kContextRows, kMatchSteps + (rules.ends != Ends::kClosed)));
  work.for_blocks(count, kSubjectsPerBlock, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i)
      add_contexts(*subjects[i], starts[i], sums[begin / kSubjectsPerBlock]);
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
