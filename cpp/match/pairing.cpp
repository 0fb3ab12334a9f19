#include "match/pairing.h"

#include <cmath>

namespace mdlshape {
namespace {

// A point may slide so far from its even place, as a share of the length; with free ends, further.
constexpr double kSlide = 0.12, kFreeSlide = 0.25;
constexpr float kSlidePenalty = 0.1f, kUnmatchedCost = 0.15f;
constexpr int kOffsetSmoothings = 4;

}  // namespace

Pairing::Pairing(const Contexts& first, const Contexts& second, bool closed, bool free_ends)
    : closed_(closed) {
  const Index n = first.cols();
  const bool free = free_ends && !closed;
  order_ = {int(std::ceil((free ? kFreeSlide : kSlide) * double(n))), kSlidePenalty};
  // Free ends are fixed ends on outlines that go on with dummy points, which match each other for nothing.
  padding_ = free ? order_.band + 1 : 0;
  costs_.setZero(n + 2 * padding_, n + 2 * padding_);
  if (free) {
    costs_.middleRows(padding_, n).fill(kUnmatchedCost);
    costs_.middleCols(padding_, n).fill(kUnmatchedCost);
  }
  auto real = costs_.block(padding_, padding_, n, n);
  real.noalias() = second.transpose() * first;
  real = (1.f - real.array()).max(0.f);
  find_cost();
}

Pairing::Pairing(MatchCosts costs, OrderRules order, bool closed, Index padding)
    : costs_(std::move(costs)), order_(order), closed_(closed), padding_(padding) {
  find_cost();
}

void Pairing::find_cost() {
  cost_ = closed_ ? cyclic_costs(costs_, order_).minCoeff(&shift_)
                  : match_open(costs_, order_).cost * double(costs_.cols()) / double(count());
}

Vector Pairing::offsets() const {
  const auto partners =
      (closed_ ? match_closed(costs_, order_, shift_) : match_open(costs_, order_)).partners;
  const Index n = count();
  Vector offsets(n);
  for (Index j = 0; j < n; ++j) offsets[j] = double(partners[j + padding_] - padding_ - j);
  for (int pass = 0; pass < kOffsetSmoothings; ++pass) {
    const Vector before = offsets;
    const Index first = closed_ ? 0 : 1;
    for (Index j = first; j < n - first; ++j) {
      offsets[j] = (before[(j + n - 1) % n] + 2 * before[j] + before[(j + 1) % n]) / 4;
    }
  }
  return offsets;
}

}  // namespace mdlshape
