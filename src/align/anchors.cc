#include "align/anchors.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/random.h"

namespace hearken {
namespace {

constexpr double kAnchorBits = 40;  // Its length, times the bits that name a unit.

// The hash of a run of units, and the index of its first.
using Run = std::pair<uint64_t, uint32_t>;

// Those that occur once, in order of hash.
std::vector<Run> ListSingleRuns(const PlacedUnits& units, size_t length) {
  std::vector<Run> runs(units.size() - std::min(units.size(), length - 1));
  for (uint32_t i = 0; i < runs.size(); ++i) {
    runs[i].second = i;
    for (size_t next = i; next < i + length; ++next)
      runs[i].first = Scramble(runs[i].first + units[next].unit);
  }
  std::ranges::sort(runs);
  size_t kept = 0;
  for (size_t first = 0, end = 0; first < runs.size(); first = end) {
    while (end < runs.size() && runs[end].first == runs[first].first) ++end;
    if (end == first + 1) runs[kept++] = runs[first];
  }
  runs.resize(kept);
  return runs;
}

// In order of frame.
std::vector<Anchor> FindAnchors(const PlacedUnits& written, const PlacedUnits& heard, int units) {
  const auto length = static_cast<size_t>(std::ceil(kAnchorBits / std::log2(units)));
  const std::vector<Run> in_text = ListSingleRuns(written, length);
  std::vector<Anchor> anchors;
  for (const auto& [hash, index] : ListSingleRuns(heard, length)) {
    const auto found = std::ranges::lower_bound(in_text, hash, {}, &Run::first);
    if (found == in_text.end() || found->first != hash) continue;
    const int32_t word = written[found->second].place;
    anchors.push_back(
        {heard[index].place, word, found->second == 0 || written[found->second - 1].place != word});
  }
  std::ranges::sort(anchors, {}, &Anchor::frame);
  return anchors;
}

// The longest subsequence whose words never go back, by patience sorting.
std::vector<Anchor> LongestChain(const std::vector<Anchor>& anchors) {
  std::vector<int32_t> tails;  // The best last anchor of a chain of each length.
  std::vector<int32_t> before;
  for (const Anchor& anchor : anchors) {
    const size_t length = std::ranges::upper_bound(tails, anchor.word, {},
                                                   [&](int32_t i) { return anchors[i].word; }) -
                          tails.begin();
    tails.resize(std::max(tails.size(), length + 1));
    tails[length] = static_cast<int32_t>(before.size());
    before.push_back(length == 0 ? -1 : tails[length - 1]);
  }
  std::vector<Anchor> chain;
  for (int32_t i = tails.empty() ? -1 : tails.back(); i >= 0; i = before[i]) {
    chain.push_back(anchors[i]);
  }
  std::ranges::reverse(chain);
  return chain;
}

}  // namespace

std::vector<Spike> GreedySpikes(const FrameCosts& costs, int32_t begin, int32_t end) {
  std::vector<Spike> spikes;
  for (int32_t frame = begin; frame < end; ++frame) {
    const int32_t unit = costs.Best(frame);
    if (unit == 0) continue;
    if (frame == begin || costs.Best(frame - 1) != unit) spikes.push_back({unit, frame, frame});
    ++spikes.back().end;
  }
  return spikes;
}

void AddWritten(const TextWord& word, int32_t number, PlacedUnits& written) {
  if (word.spellings.empty()) return;
  for (const int32_t unit : word.spellings[0]) written.push_back({unit, number});
}

void AddHeard(const FrameCosts& costs, int32_t first_frame, int32_t separator, PlacedUnits& heard) {
  for (const Spike& spike : GreedySpikes(costs, 0, costs.frames())) {
    if (spike.unit != separator) heard.push_back({spike.unit, first_frame + spike.begin});
  }
}

std::vector<Anchor> ChainAnchors(const PlacedUnits& written, const PlacedUnits& heard, int units) {
  return LongestChain(FindAnchors(written, heard, units));
}

}  // namespace hearken
