#pragma once
#include <array>
#include <cstdint>
#include <deque>
#include <span>
#include <string_view>

#include "matrix/matrix.h"

namespace hearken {

// A recording's scores, in a size that does not grow with the number of units. The cost of a unit
// at a frame is how far its log-probability lies below that of the likeliest. Only the likeliest
// few are kept, and the others cost as much as the last of those.
class FrameCosts {
 public:
  // `units` includes the blank, unit 0.
  explicit FrameCosts(int units) : units_(units) {}

  // Takes log-probabilities, a row for each frame.
  void Append(ConstMatrixView scores);

  // Drops the last frames, or adds ones that are surely blank.
  void Resize(int32_t frames);

  // One frame as bytes, for keeping it elsewhere, and back.
  static constexpr size_t kFrameBytes = 132;
  std::string_view BytesOf(int32_t frame) const;
  void AppendBytes(std::span<const char, kFrameBytes> bytes);

  int units() const { return units_; }
  int32_t frames() const { return static_cast<int32_t>(frames_.size()); }

  int32_t Best(int32_t frame) const { return frames_[frame].choices[0].unit; }
  float Cost(int32_t frame, int32_t unit) const;
  double Probability(int32_t frame, int32_t unit) const;

  // Fills the first units() places of `costs`.
  void Expand(int32_t frame, std::span<float> costs) const;

 private:
  struct Choice {
    int32_t unit;
    float cost;
  };
  struct Frame {
    float best_score;
    std::array<Choice, 16> choices;  // Cheapest first. With fewer units, the last is repeated.
  };

  int units_;
  std::deque<Frame> frames_;
};

}  // namespace hearken
