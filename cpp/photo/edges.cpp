#include "photo/edges.h"

#include <tuple>
#include <vector>

namespace mdlshape::photo {
namespace {

using Ring = std::vector<Complex>;

// A step counts if it is this share of the steepest across the outline. At half of it, sharpening's halos
// count, and at twice, a pale rim loses to a dark pattern just within it.
constexpr float kStrongStep = 0.4f;
constexpr double kWidthAtHalfHeight = 2.355;  // of a Gaussian, in deviations
// Profiles are averaged along the outline until the step is so many times their noise.
constexpr float kClearStep = 25;
constexpr int kMostAveraging = 12;

// How one pass looks across the outline. All lengths are in pixels.
struct Look {
  double spacing;          // between points of the outline
  double inward, outward;  // how far the edge may be
  double sigma;            // of the Gaussian whose derivative finds the step
  int averaging;           // times that each profile is averaged with its two neighbours
};

struct Step {
  float offset = 0, height = 0, width = 0;
};

// The neighbours of a point of a ring. A remainder would take longer than all the rest of most loops here.
size_t before(size_t i, size_t size) { return i > 0 ? i - 1 : size - 1; }
size_t after(size_t i, size_t size) { return i + 1 < size ? i + 1 : 0; }

Ring evenly_spaced(const Ring& ring, double spacing) {
  const size_t size = ring.size();
  std::vector<double> along(size + 1);
  for (size_t i = 0; i < size; ++i)
    along[i + 1] = along[i] + std::sqrt(squared(ring[after(i, size)] - ring[i]));
  Ring even(std::max<size_t>(16, size_t(along.back() / spacing)));
  for (size_t k = 0, i = 0; k < even.size(); ++k) {
    const double at = along.back() * double(k) / double(even.size());
    while (i + 1 < size && along[i + 1] <= at) ++i;
    const double share = (at - along[i]) / std::max(along[i + 1] - along[i], 1e-12);
    even[k] = ring[i] + share * (ring[after(i, size)] - ring[i]);
  }
  return even;
}

Ring averaged(const Ring& ring) {
  const size_t size = ring.size();
  Ring mean(size);
  for (size_t i = 0; i < size; ++i)
    mean[i] = 0.25 * (ring[before(i, size)] + ring[after(i, size)]) + 0.5 * ring[i];
  return mean;
}

// Averaging shrinks a curve, so what it took away is averaged too and given back.
Ring smoothed(const Ring& ring, int times) {
  Ring smooth = ring, rest(ring.size());
  for (int time = 0; time < times; ++time) smooth = averaged(smooth);
  for (size_t i = 0; i < ring.size(); ++i) rest[i] = ring[i] - smooth[i];
  for (int time = 0; time < times; ++time) rest = averaged(rest);
  for (size_t i = 0; i < ring.size(); ++i) smooth[i] += rest[i];
  return smooth;
}

Ring outward_normals(const Ring& ring) {
  const Ring smooth = averaged(averaged(ring));
  const size_t size = ring.size();
  Ring normals(size);
  for (size_t i = 0; i < size; ++i) {
    const Complex chord = smooth[after(i, size)] - smooth[before(i, size)];
    normals[i] = Complex(chord.imag(), -chord.real()) / std::max(std::sqrt(squared(chord)), 1e-12);
  }
  return normals;
}

// Finds the step in profiles that are sampled from outside to inside.
class StepFinder {
 public:
  explicit StepFinder(const Look& look) : pitch_(std::max(0.5, 0.75 * look.sigma)) {
    margin_ = int(std::ceil(2.5 * look.sigma / pitch_));
    centre_ = margin_ + int(std::ceil(look.outward / pitch_));
    count_ = centre_ + int(std::ceil(look.inward / pitch_)) + margin_ + 1;
    const Eigen::ArrayXf places = Eigen::ArrayXf::LinSpaced(2 * margin_ + 1, float(-margin_), float(margin_));
    derivative_ = places * (-0.5f * (places * float(pitch_ / look.sigma)).square()).exp();
    derivative_ /= (derivative_ * places).sum();
    rise_.resize(count_);
    slopes_.resize(count_ - 2 * margin_);
  }

  int count() const { return count_; }
  double offset_of(double sample) const { return (centre_ - sample) * pitch_; }

  Step find(const Colour* profile, const std::vector<Colour>& grounds) {
    // In a slit, the far end of a profile is on the object again.
    rise_.setConstant(1e9f);
    for (const Colour& ground : grounds)
      for (int k = 0; k <= centre_; ++k) rise_[k] = std::min(rise_[k], (profile[k] - ground).square().sum());
    const int outside = int(std::min_element(rise_.data(), rise_.data() + centre_ + 1) - rise_.data());
    for (int k = outside; k < count_; ++k) rise_[k] = (profile[k] - profile[outside]).square().sum();
    const Colour axis =
        profile[std::max_element(&rise_[outside], rise_.data() + count_) - rise_.data()] - profile[outside];
    const float height = levels(axis);
    if (height < 1) return {};
    const Colour unit = axis / (3 * height);
    for (int k = 0; k < count_; ++k) rise_[k] = (profile[k] * unit).sum();
    const int size = int(slopes_.size());
    for (int k = 0; k < size; ++k) {
      float slope = 0;
      for (int reach = 1; reach <= margin_; ++reach)
        slope += derivative_[margin_ + reach] * (rise_[k + margin_ + reach] - rise_[k + margin_ - reach]);
      slopes_[k] = slope;
    }

    const float least = kStrongStep * slopes_.maxCoeff();
    int peak = 1;
    while (peak + 1 < size && !(slopes_[peak] > least && slopes_[peak] >= slopes_[peak - 1] &&
                                slopes_[peak] > slopes_[peak + 1]))
      ++peak;
    if (peak + 1 >= size || least <= 0) return {};
    return step_at(peak);
  }

 private:
  // The centre of what rises above half of a peak of the slope, short of any second peak.
  Step step_at(int peak) const {
    const float half = slopes_[peak] / 2;
    int first = peak, last = peak;
    while (first > 0 && slopes_[first - 1] > half && slopes_[first - 1] < 1.1f * slopes_[peak]) --first;
    while (last + 1 < slopes_.size() && slopes_[last + 1] > half && slopes_[last + 1] < 1.1f * slopes_[peak])
      ++last;
    float mass = 0, moment = 0;
    for (int k = first; k <= last; ++k) mass += slopes_[k] - half, moment += (slopes_[k] - half) * float(k);
    const auto beyond = [&](int end, int next) {
      const bool falls = next >= 0 && next < slopes_.size() && slopes_[next] <= half;
      return falls ? (slopes_[end] - half) / (slopes_[end] - slopes_[next]) : 0.0f;
    };
    const float width = float(last - first) + beyond(first, first - 1) + beyond(last, last + 1);
    return {float(offset_of(margin_ + moment / mass)), 1.06f * slopes_[peak] * width, width * float(pitch_)};
  }

  double pitch_;
  int margin_, centre_, count_;
  Eigen::ArrayXf derivative_, rise_, slopes_;
};

std::vector<Step> steps_across(const Pixels& pixels, const Ring& ring, const Ring& normals, const Look& look,
                               const std::vector<Colour>& grounds) {
  StepFinder finder(look);
  const size_t size = ring.size(), count = finder.count();
  std::vector<Colour> profiles(size * count), mean;
  for (size_t i = 0; i < size; ++i)
    for (size_t k = 0; k < count; ++k)
      profiles[i * count + k] = pixels.between(ring[i] + finder.offset_of(double(k)) * normals[i]);
  for (int time = 0; time < look.averaging; ++time) {
    mean.resize(profiles.size());
    for (size_t i = 0; i < size; ++i) {
      const Colour *earlier = &profiles[before(i, size) * count], *later = &profiles[after(i, size) * count];
      for (size_t k = 0; k < count; ++k)
        mean[i * count + k] = 0.25f * (earlier[k] + later[k]) + 0.5f * profiles[i * count + k];
    }
    profiles.swap(mean);
  }
  std::vector<Step> steps(size);
  for (size_t i = 0; i < size; ++i) steps[i] = finder.find(&profiles[i * count], grounds);
  return steps;
}

float median_of(const std::vector<Step>& steps, float Step::* field) {
  std::vector<float> values;
  for (const Step& step : steps)
    if (step.height > 0) values.push_back(step.*field);
  if (values.empty()) return 0;
  const auto middle = values.begin() + values.size() / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

// Returns the ring moved by the running median of three steps or of five, less any points that have overtaken
// others.
Ring moved(const Ring& ring, const Ring& normals, const std::vector<Step>& steps, bool of_five) {
  const size_t size = ring.size();
  Ring result;
  std::vector<float> offsets(size);
  for (size_t i = 0; i < size; ++i) offsets[i] = steps[i].offset;
  for (size_t i = 0; i < size; ++i) {
    const size_t earlier = before(i, size), later = after(i, size);
    float low = std::min(offsets[earlier], offsets[later]), high = std::max(offsets[earlier], offsets[later]);
    if (of_five) {
      // The least and the greatest of four cannot be the median of five.
      const auto [outer_low, outer_high] =
          std::minmax(offsets[before(earlier, size)], offsets[after(later, size)]);
      std::tie(low, high) = std::minmax({std::max(low, outer_low), std::min(high, outer_high)});
    }
    const Complex point = ring[i] + double(std::clamp(offsets[i], low, high)) * normals[i];
    const bool goes_back = !result.empty() && ((point - result.back()) * std::conj(normals[i])).imag() < 0 &&
                           (normals[i] * std::conj(normals[before(i, size)])).real() > 0.9;
    if (!goes_back) result.push_back(point);
  }
  return result;
}

}  // namespace

Edge snap_to_edge(const Pixels& pixels, const PointsView& rough, int factor, const Colours& grounds,
                  float grain) {
  require(rough.rows() >= 3 && factor >= 1 && (rough.array().abs() < 1e7).all(),
          "an outline needs three finite points");
  Ring ring(rough.rows());
  for (Index i = 0; i < rough.rows(); ++i) ring[i] = {rough(i, 0), rough(i, 1)};
  std::vector<Colour> outside;
  for (const auto& ground : grounds.rowwise()) outside.emplace_back(ground[0], ground[1], ground[2], 0.0f);
  std::vector<Step> steps;
  const auto pass = [&](const Look& look, bool is_rough) {
    ring = evenly_spaced(ring, look.spacing);
    const Ring normals = outward_normals(ring);
    steps = steps_across(pixels, ring, normals, look, outside);
    for (size_t i = 0; i < ring.size(); ++i) {
      const double x = ring[i].real(), y = ring[i].imag();
      if (std::min({x, y, pixels.width - 1 - x, pixels.height - 1 - y}) < 0) steps[i].offset = 0;
    }
    ring = moved(ring, normals, steps, is_rough);
  };

  // The first pass looks far, with a wide filter, and learns how blurred and how noisy the edge is.
  const double wide = std::max(0.8, factor / 3.0);
  pass({double(factor), 2.0 * factor + 2, factor + 2.0, wide, 1}, true);
  const double seen = median_of(steps, &Step::width) / kWidthAtHalfHeight;
  const double blur = std::sqrt(std::max(seen * seen - wide * wide, 0.25));
  const float noise = kClearStep * grain / std::max(median_of(steps, &Step::height), 1.0f);
  const int averaging = std::min(int(noise * noise / 2), kMostAveraging);

  const double sigma = std::max(0.6, (averaging > 0 ? 1.0 : 0.7) * blur),
               spacing = std::max({1.0, factor / 3.0, blur});
  const double reach = 1 + 2 * blur;
  if (factor > 2) {
    // The overview rounds off teeth and notches, which this pass draws out again.
    ring = smoothed(ring, 1);
    pass({1.5 * spacing, reach + factor / 2.0, reach + factor / 2.0, std::max(sigma, wide / 2), averaging},
         false);
  }
  ring = smoothed(ring, 1 + averaging);
  pass({spacing, reach, reach, sigma, averaging}, false);
  ring = smoothed(ring, 1 + 2 * averaging);

  Edge edge{Points(ring.size(), 2), Eigen::VectorXf(steps.size()), blur};
  for (size_t i = 0; i < ring.size(); ++i)
    edge.points.row(i) << std::clamp(ring[i].real(), -0.5, pixels.width - 0.5),
        std::clamp(ring[i].imag(), -0.5, pixels.height - 0.5);
  for (size_t i = 0; i < steps.size(); ++i) edge.heights[i] = steps[i].height;
  return edge;
}

}  // namespace mdlshape::photo
