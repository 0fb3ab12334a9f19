#include "match/ordered.h"

#include <algorithm>

namespace mdlshape {
namespace {

constexpr float kUnreachable = 1e30f;

void check_costs(const MatchCosts& costs, OrderRules rules) {
  require(costs.rows() == costs.cols() && rules.band >= 0 && rules.band < costs.rows(),
          "ordered matching needs equally many points on both outlines, and more than the band");
}

// The second outline's costs against point j, from its point `first` on, going round as often as need be.
void unroll_costs(const MatchCosts& costs, Index j, Index first, Index count, float* out) {
  const Index n = costs.rows();
  for (first = (first % n + n) % n; count > 0; first = 0) {
    const Index run = std::min(count, n - first);
    out = std::copy_n(&costs(first, j), run, out);
    count -= run;
  }
}

OrderedMatch match_in_band(const MatchCosts& costs, OrderRules rules, int shift, bool closed) {
  check_costs(costs, rules);
  const int n = int(costs.rows()), band = rules.band, width = 2 * band + 1, last = closed ? n : n - 1;
  // Row 1 + band + offset. A closed match ends with its first pair again, at no further cost.
  Eigen::ArrayXXf totals = Eigen::ArrayXXf::Constant(width + 2, last + 1, kUnreachable);
  totals(1 + band, 0) = 0;
  Eigen::ArrayXf own(width);
  for (int j = 1; j <= last; ++j) {
    unroll_costs(costs, j % n, j + shift - band, width, own.data());
    const float* before = &totals(0, j - 1);
    float* now = &totals(1, j);
    for (int k = 0; k < width; ++k) {
      now[k] = own[k] + std::min(before[k + 1], std::min(before[k], before[k + 2]) + rules.penalty);
    }
  }
  OrderedMatch match{(totals(1 + band, last) + (closed ? 0 : costs(0, 0))) / float(n),
                     std::vector<int>(n, shift)};
  for (int j = last - 1, row = 1 + band; j > 0; --j) {
    const int side = totals(row - 1, j) <= totals(row + 1, j) ? row - 1 : row + 1;
    if (totals(side, j) + rules.penalty < totals(row, j)) row = side;
    match.partners[j] = j + shift + row - 1 - band;
  }
  if (!closed) match.partners[last] = last;
  return match;
}

}  // namespace

Eigen::ArrayXf cyclic_costs(const MatchCosts& costs, OrderRules rules) {
  check_costs(costs, rules);
  constexpr int kShiftsAtOnce = 32;
  using Shifts = Eigen::Array<float, kShiftsAtOnce, 1>;
  const int n = int(costs.rows()), band = rules.band;
  const int padded = (n + kShiftsAtOnce - 1) / kShiftsAtOnce * kShiftsAtOnce;
  Eigen::ArrayXXf unrolled(padded + 2 * band, n);
  for (int j = 0; j < n; ++j) unroll_costs(costs, j, j - band, unrolled.rows(), &unrolled(0, j));

  Eigen::ArrayXf result(padded);
  Eigen::Array<float, kShiftsAtOnce, Eigen::Dynamic> totals(kShiftsAtOnce, 2 * band + 3);
  for (int first = 0; first < padded; first += kShiftsAtOnce) {
    totals.setConstant(kUnreachable);
    totals.col(1 + band).setZero();
    for (int j = 1; j <= n; ++j) {
      // Offsets past this cannot be reached from the start, or cannot get back to it.
      const int reach = std::min({band, j, n - j});
      const float* own = &unrolled(first + band - reach, j % n);
      Shifts below = totals.col(band - reach), same = totals.col(1 + band - reach);
      for (int row = 1 + band - reach; row <= 1 + band + reach; ++row, ++own) {
        const Shifts above = totals.col(row + 1);
        totals.col(row) = Shifts::Map(own) + same.min(below.min(above) + rules.penalty);
        below = same;
        same = above;
      }
    }
    result.segment<kShiftsAtOnce>(first) = totals.col(1 + band) / float(n);
  }
  return result.head(n);
}

OrderedMatch match_closed(const MatchCosts& costs, OrderRules rules, int shift) {
  return match_in_band(costs, rules, shift, true);
}

OrderedMatch match_open(const MatchCosts& costs, OrderRules rules) {
  return match_in_band(costs, rules, 0, false);
}

}  // namespace mdlshape
