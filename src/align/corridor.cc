#include "align/corridor.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "base/random.h"

namespace hearken {
namespace {

constexpr double kLandmarkBits = 40;  // Its length, times the bits that name a unit.
// A few landmarks may be false, so the corridor reaches past this many, and then this many words.
constexpr ptrdiff_t kMarginLandmarks = 20;
constexpr int32_t kMarginWords = 30;

struct PlacedUnit {
  int32_t unit;
  int32_t place;  // A word or a frame.
};

struct Landmark {
  int32_t frame;
  int32_t word;
};

constexpr int32_t kRepeated = -1;

// From the hash of each run of units to the place where it starts.
std::unordered_map<uint64_t, int32_t> IndexRuns(std::span<const PlacedUnit> units, size_t length) {
  std::unordered_map<uint64_t, int32_t> places;
  for (size_t i = 0; i + length <= units.size(); ++i) {
    uint64_t hash = 0;
    for (const PlacedUnit& next : units.subspan(i, length)) hash = Scramble(hash + next.unit);
    const auto [entry, is_new] = places.emplace(hash, units[i].place);
    if (!is_new) entry->second = kRepeated;
  }
  return places;
}

// In order of frame.
std::vector<Landmark> FindLandmarks(std::span<const TextWord> words, int32_t separator,
                                    const FrameCosts& costs) {
  std::vector<PlacedUnit> written;
  for (int32_t word = 0; word < std::ssize(words); ++word) {
    if (words[word].spellings.empty()) continue;
    for (const int32_t unit : words[word].spellings[0]) written.push_back({unit, word});
  }
  std::vector<PlacedUnit> heard;
  for (const Spike& spike : HearSpikes(costs, 0, costs.frames())) {
    if (spike.unit != separator) heard.push_back({spike.unit, spike.begin});
  }
  const auto length = static_cast<size_t>(std::ceil(kLandmarkBits / std::log2(costs.units())));
  const auto word_of = IndexRuns(written, length);
  std::vector<Landmark> landmarks;
  for (const auto& [hash, frame] : IndexRuns(heard, length)) {
    const auto found = word_of.find(hash);
    if (frame == kRepeated || found == word_of.end() || found->second == kRepeated) continue;
    landmarks.push_back({frame, found->second});
  }
  std::ranges::sort(landmarks, {}, &Landmark::frame);
  return landmarks;
}

// The longest subsequence whose words never go back, by patience sorting.
std::vector<Landmark> LongestChain(const std::vector<Landmark>& landmarks) {
  std::vector<int32_t> tails;  // The best last landmark of a chain of each length.
  std::vector<int32_t> before;
  for (const Landmark& landmark : landmarks) {
    const size_t length = std::ranges::upper_bound(tails, landmark.word, {},
                                                   [&](int32_t i) { return landmarks[i].word; }) -
                          tails.begin();
    tails.resize(std::max(tails.size(), length + 1));
    tails[length] = static_cast<int32_t>(before.size());
    before.push_back(length == 0 ? -1 : tails[length - 1]);
  }
  std::vector<Landmark> chain;
  for (int32_t i = tails.empty() ? -1 : tails.back(); i >= 0; i = before[i]) {
    chain.push_back(landmarks[i]);
  }
  std::ranges::reverse(chain);
  return chain;
}

}  // namespace

std::vector<Spike> HearSpikes(const FrameCosts& costs, int32_t begin, int32_t end) {
  std::vector<Spike> spikes;
  for (int32_t frame = begin; frame < end; ++frame) {
    const int32_t unit = costs.Best(frame);
    if (unit == 0) continue;
    if (frame == begin || costs.Best(frame - 1) != unit) spikes.push_back({unit, frame, frame});
    ++spikes.back().end;
  }
  return spikes;
}

std::vector<WordRange> FindCorridor(std::span<const TextWord> words, int32_t separator,
                                    const FrameCosts& costs) {
  const std::vector<Landmark> chain = LongestChain(FindLandmarks(words, separator, costs));
  const auto text_end = static_cast<int32_t>(words.size());
  std::vector<WordRange> corridor(costs.frames(), {0, text_end});
  ptrdiff_t next = 0;
  for (int32_t frame = 0; frame < costs.frames(); ++frame) {
    while (next < std::ssize(chain) && chain[next].frame <= frame) ++next;
    if (const ptrdiff_t behind = next - 1 - kMarginLandmarks; behind >= 0) {
      corridor[frame].first = std::max(0, chain[behind].word - kMarginWords);
    }
    if (const ptrdiff_t ahead = next + kMarginLandmarks; ahead < std::ssize(chain)) {
      corridor[frame].last = std::min(text_end, chain[ahead].word + kMarginWords);
    }
  }
  return corridor;
}

}  // namespace hearken
