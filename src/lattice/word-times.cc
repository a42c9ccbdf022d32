#include "lattice/word-times.h"

#include <algorithm>

#include "graph/fst/token-fst.h"

namespace hearken {
namespace {

constexpr int32_t kUnreached = -1;

// Empty, at `first_frame`, if all are blanks.
FrameSpan UnitSpan(std::span<const int32_t> tokens, int32_t first_frame) {
  size_t end = tokens.size();
  while (end > 0 && tokens[end - 1] == kBlankToken) --end;
  size_t begin = 0;
  while (begin < end && tokens[begin] == kBlankToken) ++begin;
  return {static_cast<double>(first_frame + begin), static_cast<double>(first_frame + end)};
}

FrameSpan Join(FrameSpan first, FrameSpan second) {
  if (second.begin == second.end) return first;
  return {first.begin == first.end ? second.begin : first.begin, second.end};
}

// Determinization leaves blanks at the ends of words' arcs, and the non-compact form spreads a
// word over a run of arcs that have none.
bool LooksAligned(const Lattice& lattice) {
  std::vector<bool> after_gap(lattice.finals.size());
  for (const LatticeArc& arc : lattice.arcs) {
    const std::span<const int32_t> tokens = lattice.Tokens(arc.weight);
    if (tokens.empty()) continue;
    if (arc.word == 0) {
      if (after_gap[arc.source]) return false;
      after_gap[arc.target] = true;
    } else if (tokens.front() == kBlankToken || tokens.back() == kBlankToken) {
      return false;
    }
  }
  return true;
}

// Adds to each word the units that follow on the best way from its arc to the next word.
void ExtendWords(const Lattice& lattice, std::span<const int32_t> frames, LatticeTimes& times) {
  const std::optional<Slacks> slacks = ComputeSlacks(lattice);
  if (!slacks) return;
  std::vector<FrameSpan> ahead;
  ahead.reserve(frames.size());
  for (int32_t state = 0; state < lattice.state_count(); ++state) {
    ahead.push_back(UnitSpan(lattice.Tokens(lattice.finals[state]), frames[state]));
  }
  for (size_t i = lattice.arcs.size(); i-- > 0;) {
    const LatticeArc& arc = lattice.arcs[i];
    times.arcs[i] = Join(times.arcs[i], ahead[arc.target]);
    if (slacks->arcs[i] == 0) ahead[arc.source] = arc.word == 0 ? times.arcs[i] : FrameSpan();
  }
}

}  // namespace

LatticeTimes TimeArcs(const Lattice& lattice) {
  LatticeTimes times{{}, 0, LooksAligned(lattice)};
  std::vector<int32_t> frames(lattice.finals.size(), kUnreached);
  frames[lattice.start] = 0;
  times.arcs.reserve(lattice.arcs.size());
  for (const LatticeArc& arc : lattice.arcs) {
    const int32_t frame = frames[arc.source];
    times.arcs.push_back(UnitSpan(lattice.Tokens(arc.weight), std::max(frame, 0)));
    if (frame == kUnreached) continue;
    const auto arrival = static_cast<int32_t>(frame + arc.weight.token_count);
    if (frames[arc.target] != kUnreached && frames[arc.target] != arrival) times.aligned = false;
    frames[arc.target] = std::max(frames[arc.target], arrival);
  }
  for (int32_t state = 0; state < lattice.state_count(); ++state) {
    if (frames[state] == kUnreached || !lattice.finals[state].possible()) continue;
    const auto end = static_cast<int32_t>(frames[state] + lattice.finals[state].token_count);
    times.frame_count = std::max(times.frame_count, end);
  }
  if (!times.aligned) ExtendWords(lattice, frames, times);
  return times;
}

std::optional<TimedWords> TimePath(const Lattice& path) {
  if (path.finals.empty()) return std::nullopt;
  int32_t state = path.start;
  for (const LatticeArc& arc : path.arcs) {
    if (arc.source != state || arc.target <= state || path.finals[state].possible()) {
      return std::nullopt;
    }
    state = arc.target;
  }
  const LatticeTimes times = TimeArcs(path);
  TimedWords result{{}, {}, times.frame_count, times.aligned};
  for (size_t i = 0; i < path.arcs.size(); ++i) {
    if (path.arcs[i].word != 0) result.words.push_back({path.arcs[i].word, times.arcs[i]});
  }
  return result;
}

}  // namespace hearken
