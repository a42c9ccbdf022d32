#include "recognizer/decoding/frame-costs.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <vector>

#include "base/error.h"

namespace hearken {
namespace {

// Keeps every path possible, and any one frame from deciding too much.
constexpr float kHighestCost = 30;

}  // namespace

void FrameCosts::Append(ConstMatrixView scores) {
  std::vector<int32_t> order(units_);
  for (int row = 0; row < scores.rows(); ++row) {
    const std::span<const float> values = scores.Row(row);
    HEARKEN_CHECK(std::ssize(values) == units_);
    if (std::ranges::any_of(values, [](float value) { return std::isnan(value); })) {
      throw Error("the network gave NaN for this audio");
    }
    Frame& frame = frames_.emplace_back();
    const size_t kept = std::min(frame.choices.size(), order.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::partial_sort(order, order.begin() + static_cast<ptrdiff_t>(kept), {},
                              [&](int32_t unit) { return std::pair(-values[unit], unit); });
    frame.best_score = values[order[0]];
    for (size_t i = 0; i < frame.choices.size(); ++i) {
      const int32_t unit = order[std::min(i, kept - 1)];
      frame.choices[i] = {unit, std::min(kHighestCost, frame.best_score - values[unit])};
    }
  }
}

void FrameCosts::Resize(int32_t frames) {
  Frame silence{};
  std::fill(silence.choices.begin() + 1, silence.choices.end(), Choice{1, kHighestCost});
  frames_.resize(frames, silence);
}

std::string_view FrameCosts::BytesOf(int32_t frame) const {
  static_assert(sizeof(Frame) == kFrameBytes);
  return {reinterpret_cast<const char*>(&frames_[frame]), kFrameBytes};
}

void FrameCosts::AppendBytes(std::span<const char, kFrameBytes> bytes) {
  std::memcpy(&frames_.emplace_back(), bytes.data(), kFrameBytes);
}

float FrameCosts::Cost(int32_t frame, int32_t unit) const {
  const auto& choices = frames_[frame].choices;
  return std::ranges::find(choices.begin(), choices.end() - 1, unit, &Choice::unit)->cost;
}

double FrameCosts::Probability(int32_t frame, int32_t unit) const {
  return std::exp(frames_[frame].best_score - Cost(frame, unit));
}

void FrameCosts::Expand(int32_t frame, std::span<float> costs) const {
  const auto& choices = frames_[frame].choices;
  std::fill_n(costs.begin(), units_, choices.back().cost);
  for (const Choice& choice : choices) costs[choice.unit] = choice.cost;
}

}  // namespace hearken
