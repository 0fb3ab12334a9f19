#include "find/cascade.h"

namespace mdlshape::find {
namespace {

// Saved finders rely on these figures, since their supports were calibrated with them.
constexpr int kMostPasses = 6;        // each moves a mark by some cells, so six cross a patch
constexpr double kStrainCost = 0.25;  // in support, for a shape that is a deviation out in every mode
constexpr double kCoarseCell = 0.05;  // in radii: such a patch sees most of a limb
// Of the mean match: patches above the first have their whole weight, and none has less than the second.
constexpr double kFairMatch = 0.7, kLeastWeight = 0.2;
// In radii: how far a fit's pose may lie from a start's, and from that of the mean shape in a box.
constexpr double kStartDeviation = 0.2, kBoxDeviation = 0.5;

// What a patch showed, and from where. `step` is a cell along its spring's first axis.
struct Response {
  Complex origin = INFINITY, step, pull;
  float match;
};

// Reads the patches whose marks have left the middle of them, and returns whether there were any.
bool read_moved(const Stage& stage, const Pyramid& image, const Shape& shape, float contrast,
                std::vector<Response>& responses) {
  const double cell = stage.patches.cell * radius_of(shape);
  Shape directions;
  for (Index i = 0; i < Index(responses.size()); ++i) {
    const Complex mark = shape[stage.patches.marks[i]];
    // The regressions learned from offsets of 1.6 cells, so they hold within that.
    if (squared(mark - responses[i].origin) <= 2 * cell * cell) continue;
    if (!directions.size()) directions = stage.patches.directions(shape);
    const Frame frame = Frame::similarity(mark, cell * directions[i]);
    const Features features = describe_patch(image, frame, contrast);
    const auto output = [&](Index k) { return stage.filters.col(3 * i + k).dot(features); };
    responses[i] = {mark, frame.x_step * stage.axes[i], {output(0), output(1)}, output(2)};
  }
  return directions.size() > 0;
}

// The limits keep a few hidden or glaring patches from outweighing the rest.
double mean_match(const std::vector<Response>& responses) {
  double sum = 0;
  for (const Response& response : responses) sum += std::min(1.2f, std::max(-0.2f, response.match));
  return sum / double(responses.size());
}

// What is left of a patch's pull, in cells, once its mark has moved to `mark`.
Complex remaining_pull(const Response& response, Complex stiffness, Complex mark) {
  const Complex moved = (mark - response.origin) * (conj(response.step) / squared(response.step));
  return response.pull - Complex(stiffness.real() * moved.real(), stiffness.imag() * moved.imag());
}

void record(const Stage& stage, const Pyramid& image, const Shape& shape,
            const std::vector<Response>& responses, Eigen::Ref<Eigen::Matrix2Xf> readings) {
  for (Index i = 0; i < readings.cols(); ++i) {
    const Complex stiffness = stage.stiffness[i], mark = shape[stage.patches.marks[i]];
    const Complex pull = remaining_pull(responses[i], stiffness, mark);
    // A mark beyond the image is as good as hidden.
    readings(0, i) = image.holds(mark) ? responses[i].match : 0;
    readings(1, i) =
        float(std::sqrt(squared(pull.real()) / stiffness.real() + squared(pull.imag()) / stiffness.imag()));
  }
}

// In the model's coordinates. A mark beyond the image has none.
std::vector<Spring> springs_of(const Stage& stage, const Pyramid& image, const Shape& shape, const Pose& pose,
                               const std::vector<Response>& responses) {
  std::vector<Spring> springs;
  springs.reserve(responses.size());
  // A fine patch that matches far worse than the rest is hidden, or on something else. A coarse one may just
  // have far to go.
  const double fair_match = kFairMatch * std::max(mean_match(responses), 0.1);
  for (Index i = 0; i < Index(responses.size()); ++i) {
    const Response& response = responses[i];
    if (!image.holds(response.origin)) continue;
    const int mark = stage.patches.marks[i];
    const Complex to_cells = conj(response.step) / squared(response.step), stiffness = stage.stiffness[i];
    const Complex scale = pose.step * to_cells, pull = remaining_pull(response, stiffness, shape[mark]);
    const double cells = std::sqrt(squared(scale));
    const double weight =
        stage.patches.cell > kCoarseCell ? 1 : std::clamp(response.match / fair_match, kLeastWeight, 1.0);
    springs.push_back({mark, conj(scale) / cells, weight * cells * cells * stiffness, weight * cells * pull});
  }
  return springs;
}

}  // namespace

Cascade::Cascade(ShapePrior prior, std::vector<Stage> stages, double angle, double angle_deviation)
    : prior_(std::move(prior)), stages_(std::move(stages)), angle_(angle), angle_deviation_(angle_deviation) {
  require(!stages_.empty() && std::isfinite(angle) && angle_deviation > 0, "the stages are damaged");
  for (const Stage& stage : stages_) {
    stage.patches.check(prior_.mean().size());
    const Index count = stage.patches.marks.size();
    require(stage.filters.cols() == 3 * count && stage.axes.size() == count &&
                stage.stiffness.size() == count && stage.filters.allFinite() && stage.axes.allFinite() &&
                stage.stiffness.allFinite(),
            "a stage is damaged");
    patch_count_ += count;
  }
}

Candidate Cascade::fit(const Pyramid& image, const Shape& start, const std::optional<Box>& box,
                       int skipped) const {
  require(start.size() == prior_.mean().size() && start.allFinite(), "a start does not suit the model");
  const float contrast = contrast_around(image, {start.mean(), radius_of(start)});
  ExpectedPose expected{
      prior_.pose_of(start), box ? kBoxDeviation : kStartDeviation, box, angle_, angle_deviation_, 0};
  Candidate fit{start, 0, Eigen::Matrix2Xf(2, patch_count_)};
  Index recorded = 0;
  double matches = 0, strain = 0;
  for (int index = 0, count = int(stages_.size()); index < count; ++index) {
    const Stage& stage = stages_[index];
    const double cell = stage.patches.cell;
    const bool is_last = index + 1 == count;
    // Smaller modes cannot be seen at this resolution. With the pose they fill whole lanes.
    const int modes = std::min({prior_.mode_count(), 60, 4 + 8 * int(1 + 0.09 / cell)});
    // Coarse stages have far to go. More passes at a fine one only let the marks drift.
    const int passes = index < skipped && !is_last ? 0 : std::min(kMostPasses, int(2 + 40 * cell));
    // A whole tracing may lie a little off its object, which no patch can tell.
    expected.offset = is_last && box ? 0.8 * cell : 0;
    std::vector<Response> responses(stage.patches.marks.size());
    for (int pass = 0; read_moved(stage, image, fit.shape, contrast, responses) && pass < passes;) {
      const Pose pose = prior_.pose_of(fit.shape);
      const auto springs = springs_of(stage, image, fit.shape, pose, responses);
      strain = prior_.relax(fit.shape, pose, expected, springs, modes) / std::max(modes, 1);
      if (++pass == passes) break;
    }
    record(stage, image, fit.shape, responses, fit.readings.middleCols(recorded, stage.patches.marks.size()));
    recorded += stage.patches.marks.size();
    matches += mean_match(responses);
    fit.support = matches / (index + 1) - kStrainCost * std::sqrt(strain);
    if (!fit.shape.allFinite() || !std::isfinite(strain))
      return {start, -1, Eigen::Matrix2Xf::Zero(2, patch_count_)};
  }
  return fit;
}

Vector Cascade::matches(const Pyramid& image, const Shape& shape) const {
  require(shape.size() == prior_.mean().size(), "a shape does not suit the model");
  const float contrast = contrast_around(image, {shape.mean(), radius_of(shape)});
  Vector means(stages_.size());
  for (Index s = 0; s < means.size(); ++s) {
    std::vector<Response> responses(stages_[s].patches.marks.size());
    read_moved(stages_[s], image, shape, contrast, responses);
    means[s] = mean_match(responses);
  }
  return means;
}

}  // namespace mdlshape::find
