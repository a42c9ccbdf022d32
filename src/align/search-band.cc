#include "align/search-band.h"

#include <algorithm>

#include "align/anchors.h"

namespace hearken {
namespace {

// A few anchors may be false, so the band reaches past this many, and then this many words.
constexpr ptrdiff_t kMarginAnchors = 20;
constexpr int32_t kMarginWords = 30;

}  // namespace

std::vector<WordRange> FindSearchBand(std::span<const TextWord> words, int32_t separator,
                                      const FrameCosts& costs) {
  PlacedUnits written;
  for (int32_t word = 0; word < std::ssize(words); ++word) AddWritten(words[word], word, written);
  PlacedUnits heard;
  AddHeard(costs, 0, separator, heard);
  const std::vector<Anchor> chain = ChainAnchors(written, heard, costs.units());
  const auto text_end = static_cast<int32_t>(words.size());
  std::vector<WordRange> band(costs.frames(), {0, text_end});
  ptrdiff_t next = 0;
  for (int32_t frame = 0; frame < costs.frames(); ++frame) {
    while (next < std::ssize(chain) && chain[next].frame <= frame) ++next;
    if (const ptrdiff_t behind = next - 1 - kMarginAnchors; behind >= 0) {
      band[frame].first = std::max(0, chain[behind].word - kMarginWords);
    }
    if (const ptrdiff_t ahead = next + kMarginAnchors; ahead < std::ssize(chain)) {
      band[frame].last = std::min(text_end, chain[ahead].word + kMarginWords);
    }
  }
  return band;
}

std::vector<WordRange> MakeDiagonalBand(int32_t words, const FrameCosts& costs) {
  constexpr int32_t kReach = 300;
  const std::vector<Spike> spikes = GreedySpikes(costs, 0, costs.frames());
  std::vector<WordRange> band(costs.frames());
  int64_t heard = 0;
  int32_t place = 0;
  for (int32_t frame = 0; frame < costs.frames(); ++frame) {
    if (heard < std::ssize(spikes) && spikes[heard].begin == frame) ++heard;
    band[frame].first = std::max(0, place - kReach);
    place = static_cast<int32_t>(heard * words / std::max<int64_t>(std::ssize(spikes), 1));
    band[frame].last = frame + 1 == costs.frames() ? words : std::min(words, place + kReach);
  }
  return band;
}

}  // namespace hearken
