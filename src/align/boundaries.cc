#include "align/boundaries.h"

#include <algorithm>

namespace hearken {
namespace {

// In seconds, chosen on festvox-ru's validation set. Words whose spikes lie further apart than
// kPause have a pause between them, and reach into it by the other two.
constexpr double kPause = 0.25;
constexpr double kLead = 0.04;
constexpr double kTail = 0.11;
static_assert(kLead + kTail < kPause);

double Confidence(const FrameCosts& costs, const Spike& spike) {
  if (spike.unit == kWildcard) return 0;
  double highest = 0;
  for (int32_t frame = spike.begin; frame < spike.end; ++frame) {
    highest = std::max(highest, costs.Probability(frame, spike.unit));
  }
  return highest;
}

}  // namespace

Transcript DrawBoundaries(std::span<const TextWord> words, const Alignment& alignment,
                          const FrameCosts& costs, const TokenList& tokens, double frame_shift) {
  Transcript transcript;
  std::vector<Transcript::Word>& units = transcript.units;
  double last_end = 0;  // Of the spike before.
  for (const std::vector<Spike>& spikes : alignment.words) {
    for (const Spike& spike : spikes) {
      const double begin = spike.begin * frame_shift;
      double start = std::max(0.0, begin - kLead);
      if (!units.empty() && (&spike != spikes.data() || begin - last_end <= kPause)) {
        start = units.back().end = (last_end + begin) / 2;
      }
      last_end = spike.end * frame_shift;
      units.push_back({spike.unit == kWildcard ? "*" : tokens.UnitName(spike.unit), start,
                       std::min(last_end + kTail, costs.frames() * frame_shift),
                       Confidence(costs, spike)});
    }
  }
  std::span<const Transcript::Word> rest(units);
  for (size_t i = 0; i < words.size(); ++i) {
    const auto own = rest.first(alignment.words[i].size());
    rest = rest.subspan(own.size());
    if (own.empty()) continue;
    transcript.words.push_back(
        {words[i].text, own.front().start, own.back().end,
         std::ranges::min_element(own, {}, &Transcript::Word::confidence)->confidence});
  }
  return transcript;
}

}  // namespace hearken
