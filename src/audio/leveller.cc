#include "audio/leveller.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace hearken {

void LevelSegment(std::span<float> samples, int sample_rate) {
  constexpr float kLeastShare = 0.125F;
  constexpr float kLargestGain = 100;
  constexpr ptrdiff_t kBlocksPerSecond = 20;
  constexpr ptrdiff_t kReach = kBlocksPerSecond / 2;
  const ptrdiff_t size = std::max<ptrdiff_t>(sample_rate / kBlocksPerSecond, 1);
  const ptrdiff_t blocks = (std::ssize(samples) + size - 1) / size;
  if (blocks == 0) return;
  std::vector<float> peaks(blocks);
  for (ptrdiff_t i = 0; i < std::ssize(samples); ++i)
    peaks[i / size] = std::max(peaks[i / size], std::abs(samples[i]));
  const float least = kLeastShare * std::ranges::max(peaks);
  // At the start of that block.
  const auto gain = [&](ptrdiff_t block) {
    const float near = *std::max_element(peaks.begin() + std::max<ptrdiff_t>(block - kReach, 0),
                                         peaks.begin() + std::min(block + kReach, blocks));
    return near >= least ? 1 : least / std::max(near, least / kLargestGain);
  };
  for (ptrdiff_t block = 0; block < blocks; ++block) {
    const float first = gain(block);
    const float step = (gain(block + 1) - first) / static_cast<float>(size);
    for (ptrdiff_t i = 0; i < std::min(size, std::ssize(samples) - block * size); ++i)
      samples[block * size + i] *= first + step * static_cast<float>(i);
  }
}

}  // namespace hearken
