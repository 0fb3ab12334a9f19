#include "photo/rulers.h"

namespace mdlshape::photo {
namespace {

constexpr int kDirections = 720;   // in half a turn
constexpr int kVoteReach = 8;      // of those: a slope gives its edge's direction to about 2 degrees
constexpr int kPeakReach = 12;     // Directions that are closer than 3 degrees count as one.
constexpr float kEdgeSlope = 1.5;  // levels a pixel. The edge of a clear ruler is little steeper
constexpr double kLineGap = 2;     // pixels of the overview between the lines that are searched

// Lines are searched for swings of each of these heights, in levels. Grain hides the low ones on some rulers,
// and others are too faint for the high ones.
constexpr float kTickSwings[] = {6, 18, 54}, kSquareSwing = 48;
constexpr int kFewestSquareEdges = 4, kFewestTicks = 6;
// Texture gives many short runs, so one of fewer ticks than this must be very even, and not very fine.
constexpr int kManyTicks = 10;
constexpr double kShortRunScatter = 0.01, kShortRunSamples = 10;
constexpr double kEndLeeway = 0.04;  // of a division, besides a sample. An end that strays further is no tick
// How far the next mark may be from where the run puts it, as a share of one division. White squares bleed
// into black ones, and ticks may be only three pixels apart.
constexpr double kSquareLeeway = 0.12, kTickLeeway = 0.22;
constexpr double kNarrowestSquare = 4;  // pixels of the overview

using Line = std::vector<float>;
using Places = std::vector<double>;

// Where a line crosses half way between its turning points, which lie at least `swing` apart in height.
// Rises and falls alternate.
void find_crossings(const Line& line, float swing, Places& crossings) {
  crossings.clear();
  const auto cross = [&](int from, int to) {
    const float half = (line[from] + line[to]) / 2;
    int k = to;
    while (k > from + 1 && (line[k - 1] > half) == (line[to] > half)) --k;
    crossings.push_back(k - (line[k] - half) / (line[k] - line[k - 1]));
  };
  const int size = int(line.size());
  int low = 0, high = 0, i = 1;
  for (; i < size && line[high] - line[low] < swing; ++i) {
    if (line[i] < line[low]) low = i;
    if (line[i] > line[high]) high = i;
  }
  if (line[high] - line[low] < swing) return;
  int turn = std::min(low, high), extreme = std::max(low, high);
  for (float sign = high > low ? 1.0f : -1.0f; i < size; ++i) {
    const float gain = sign * (line[i] - line[extreme]);
    if (gain > 0) {
      extreme = i;
    } else if (gain <= -swing) {
      cross(turn, extreme);
      turn = extreme, extreme = i, sign = -sign;
    }
  }
  cross(turn, extreme);
}

// Places that are about evenly spaced, each with its number of divisions from the first.
struct Run {
  Places places, numbers;
};

// Calls found(run) for each run of at least `fewest` places. With `may_skip`, a few may be absent or spare.
template <class Found>
void for_runs(const Places& places, int fewest, double leeway, bool may_skip, Found found) {
  constexpr size_t kSettled = 5;  // A shorter run does not know its spacing well enough to skip.
  Run run;
  for (size_t first = 0; first + fewest <= places.size();) {
    const double gap = places[first + 1] - places[first];
    if (std::abs(places[first + 2] - places[first + 1] - gap) > 2 * leeway * gap) {
      ++first;
      continue;
    }
    run.places.assign(places.begin() + first, places.begin() + first + 3);
    run.numbers = {0, 1, 2};
    size_t last = first + 2, faults = 0;
    for (size_t next = last + 1; next < places.size(); ++next) {
      const double division = (run.places.back() - run.places[0]) / run.numbers.back();
      const double steps = (places[next] - run.places.back()) / division, whole = std::round(steps);
      const bool fits = whole >= 1 && std::abs(steps - whole) < leeway;
      if (!fits || whole > 1) {
        if (!may_skip || steps > 4.5 || kSettled * ++faults > run.places.size()) break;
        if (!fits) continue;
      }
      run.places.push_back(places[next]);
      run.numbers.push_back(run.numbers.back() + whole);
      last = next;
    }
    const bool is_long = int(run.places.size()) >= fewest;
    if (is_long) found(run);
    first = is_long ? last : first + 1;
  }
}

// Fits even spacing to a run along the line that has sample k at start + k * step.
Marks fitted(const Run& run, Complex start, Complex step, bool are_squares) {
  const Eigen::Map<const Eigen::ArrayXd> places(run.places.data(), Index(run.places.size()));
  const Eigen::Map<const Eigen::ArrayXd> numbers(run.numbers.data(), places.size());
  const Eigen::ArrayXd centred = numbers - numbers.mean();
  const double division = (centred * places).sum() / centred.square().sum();
  const Eigen::ArrayXd even = places.mean() + division * centred;
  return {start + even[0] * step, start + even[even.size() - 1] * step,
          int(run.numbers.back() - run.numbers[0]), are_squares,
          std::sqrt((places - even).square().mean()) / division};
}

// Returns the run less a first or last mark that only happens to be near its place, as an object's edge may.
Run without_stray_ends(Run run) {
  const double division = (run.places[run.places.size() - 2] - run.places[1]) /
                          (run.numbers[run.numbers.size() - 2] - run.numbers[1]);
  const auto strays = [&](size_t k) {
    const double gap = run.places[k + 1] - run.places[k],
                 due = division * (run.numbers[k + 1] - run.numbers[k]);
    return std::abs(gap - due) > kEndLeeway * division + 1;
  };
  if (strays(run.places.size() - 2)) run.places.pop_back(), run.numbers.pop_back();
  if (strays(0)) run.places.erase(run.places.begin()), run.numbers.erase(run.numbers.begin());
  return run;
}

// Whether the cells between the edges of a run are each level, and of two brightnesses by turns.
bool is_chequered(const Line& line, const Run& run) {
  Eigen::Array2f lowest(255, 255), highest(0, 0);
  for (size_t cell = 0; cell + 1 < run.places.size(); ++cell) {
    const double begin = run.places[cell], width = run.places[cell + 1] - begin;
    if (width < kNarrowestSquare) return false;
    float inside[3];
    for (int k = 0; k < 3; ++k) inside[k] = line[size_t(begin + width * (k + 1) / 4 + 0.5)];
    std::sort(inside, inside + 3);  // The median passes over a scratch or a letter.
    lowest[cell % 2] = std::min(lowest[cell % 2], inside[1]);
    highest[cell % 2] = std::max(highest[cell % 2], inside[1]);
  }
  const float clear = std::max(lowest[0] - highest[1], lowest[1] - highest[0]);
  return clear > (highest - lowest).maxCoeff();
}

// Adds the squares, or else the ticks, of one line after another to a list.
class LineSearch {
 public:
  LineSearch(std::vector<Marks>& found, bool for_squares) : found_(found), for_squares_(for_squares) {}

  // Searches `count` samples, which lie at start + k * step in the photograph and are read by sample(k).
  template <class Sample>
  void search(Complex start, Complex step, int count, Sample sample) {
    if (count < 2 * kManyTicks) return;
    line_.resize(count);
    for (int k = 0; k < count; ++k) line_[k] = sample(k);
    if (for_squares_) {
      find_squares(start, step);
    } else {
      for (const float swing : kTickSwings) find_ticks(start, step, swing);
    }
  }

 private:
  void find_squares(Complex start, Complex step) {
    find_crossings(line_, kSquareSwing, crossings_);
    for_runs(crossings_, kFewestSquareEdges, kSquareLeeway, false, [&](const Run& run) {
      if (is_chequered(line_, run)) found_.push_back(fitted(run, start, step, true));
    });
  }

  // Ticks differ in thickness, so it is their middles that are even. They may be dark or light.
  void find_ticks(Complex start, Complex step, float swing) {
    find_crossings(line_, swing, crossings_);
    for (const size_t parity : {0, 1}) {
      middles_.clear();
      for (size_t k = parity; k + 1 < crossings_.size(); k += 2)
        middles_.push_back((crossings_[k] + crossings_[k + 1]) / 2);
      for_runs(middles_, kFewestTicks, kTickLeeway, true, [&](const Run& run) {
        const bool is_short = int(run.places.size()) < kManyTicks;
        if (is_short && run.places[1] - run.places[0] < kShortRunSamples) return;
        const Marks marks = fitted(without_stray_ends(run), start, step, false);
        if (!is_short || (marks.scatter < kShortRunScatter && marks.divisions + 1 >= kFewestTicks))
          found_.push_back(marks);
      });
    }
  }

  std::vector<Marks>& found_;
  bool for_squares_;
  Line line_;
  Places crossings_, middles_;
};

// The least and the most t at which through + t * direction lies within an image.
std::pair<double, double> stretch_within(const Pixels& image, Complex through, Complex direction) {
  double least = -1e9, most = 1e9;
  const auto keep = [&](double place, double rate, double end) {
    if (std::abs(rate) < 1e-9) {
      if (place < 0 || place > end) most = least;
      return;
    }
    least = std::max(least, std::min(-place / rate, (end - place) / rate));
    most = std::min(most, std::max(-place / rate, (end - place) / rate));
  };
  keep(through.real(), direction.real(), image.width - 1);
  keep(through.imag(), direction.imag(), image.height - 1);
  return {least, most};
}

float brightness_at(const Pixels& pixels, Complex point) { return pixels.between(point).sum() / 3; }

}  // namespace

std::vector<double> straight_directions(const Pixels& overview, const Mask& busy, int most) {
  require(busy.rows() == overview.height && busy.cols() == overview.width, "the mask must fit the overview");
  const Plane smooth = blurred(brightness(overview), 1);
  const int reach = (overview.width + overview.height) / 2 + 1;
  Grid<std::uint16_t> votes =
      Grid<std::uint16_t>::Zero(kDirections, 2 * reach + 1);  // for lines 2 pixels apart
  const Eigen::ArrayXf angles = Eigen::ArrayXf::LinSpaced(kDirections + 1, 0, float(kPi));
  const Eigen::ArrayXf cosines = angles.cos() / 2, sines = angles.sin() / 2;
  for (int y = 1; y + 1 < overview.height; ++y) {
    for (int x = 1 + y % 2; x + 1 < overview.width; x += 2) {
      if (!busy(y, x)) continue;
      const Slope slope = slope_at(smooth, x, y);
      if (slope.x * slope.x + slope.y * slope.y < kEdgeSlope * kEdgeSlope) continue;
      const int own = int(std::lround(std::atan2(slope.y, slope.x) / kPi * kDirections)) + 2 * kDirections;
      for (int near = own - kVoteReach; near <= own + kVoteReach; ++near) {
        const int k = near % kDirections;
        ++votes(k, int(float(reach) + float(x) * cosines[k] + float(y) * sines[k]));
      }
    }
  }
  // Cubes make one long line outweigh the many short ones of a curve or a texture.
  constexpr int kQuarter = kDirections / 2;
  Eigen::ArrayXf strengths = Eigen::ArrayXf::Zero(kQuarter);
  for (int k = 0; k < kDirections; ++k) strengths[k % kQuarter] += votes.row(k).cast<float>().cube().sum();
  std::vector<double> directions;
  for (Index best; int(directions.size()) < most && strengths.maxCoeff(&best) > 0;) {
    directions.push_back(angles[best]);
    for (Index near = best - kPeakReach; near <= best + kPeakReach; ++near)
      strengths[(near + kQuarter) % kQuarter] = 0;
  }
  return directions;
}

std::vector<Marks> marks_along(const Pixels& pixels, const Pixels& overview, int factor, const Mask& busy,
                               double angle, bool for_squares) {
  require(busy.rows() == overview.height && busy.cols() == overview.width, "the mask must fit the overview");
  require(factor >= 1 && std::isfinite(angle), "the factor and the angle must be numbers");
  const Complex along = std::polar(1.0, angle), across = along * Complex(0, 1);
  const Complex middle(overview.width / 2.0, overview.height / 2.0),
      shift((factor - 1) / 2.0, (factor - 1) / 2.0);
  const double fine = std::max(0.5, factor / 4.0);
  std::vector<Marks> found;
  LineSearch lines(found, for_squares);
  for (double offset = -std::abs(middle); offset < std::abs(middle); offset += kLineGap) {
    const auto [least, most] = stretch_within(overview, middle + offset * across, along);
    if (most - least < 1) continue;
    const Complex start = middle + offset * across + least * along;
    const auto is_busy = [&](int k) {
      const Complex point = start + double(k) * along;
      return busy(Index(point.imag() + 0.5), Index(point.real() + 0.5)) != 0;
    };
    const auto at_full_size = [&](int k) { return double(factor) * (start + double(k) * along) + shift; };
    int first = 0, end = int(most - least) + 1;
    while (first < end && !is_busy(first)) ++first;
    while (first < end && !is_busy(end - 1)) --end;
    lines.search(at_full_size(first), double(factor) * along, end - first,
                 [&](int k) { return overview.brightness_near(start + double(first + k) * along); });
    while (!for_squares && first < end) {
      int stop = first;
      while (stop < end && is_busy(stop)) ++stop;
      const Complex from = at_full_size(first);
      lines.search(from, fine * along, int((stop - first) * factor / fine), [&](int k) {
        const Complex point = from + fine * k * along;
        return fine < 1 ? brightness_at(pixels, point) : pixels.brightness_near(point);
      });
      for (first = stop; first < end && !is_busy(first);) ++first;
    }
  }
  return found;
}

Plane strip_of(const Pixels& pixels, Complex corner, Complex along, Complex across, int rows, int columns) {
  require(rows > 0 && columns > 0 && std::isfinite(std::abs(corner) + std::abs(along) + std::abs(across)),
          "a strip needs a size and a place");
  Plane strip(rows, columns);
  for (int row = 0; row < rows; ++row)
    for (int column = 0; column < columns; ++column)
      strip(row, column) = brightness_at(pixels, corner + double(column) * along + double(row) * across);
  return strip;
}

}  // namespace mdlshape::photo
