#include "align/aligner.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/error.h"
#include "base/ragged.h"

namespace hearken {
namespace {

constexpr double kUnreached = std::numeric_limits<double>::infinity();
constexpr double kMostBytes = 512 << 20;

// The text as a graph whose arcs all lead to higher nodes. A node takes one or more frames, at the
// cost of its column, unless it is silent. Before each word come a silent node that is reached by
// skipping the word before, a gap and a pause. The first and last nodes are silent too.
class TextGraph {
 public:
  // The columns after the units'.
  enum Extra { kPause, kGap, kAnything, kExtras };
  static constexpr int32_t kSilent = -1;

  struct Arc {
    int32_t from;
    float cost;
  };

  TextGraph(std::span<const TextWord> words, int units, const MismatchCosts& mismatch) {
    std::vector<int32_t> ends{Add(kSilent, {})};  // The last nodes of the word before.
    std::vector<Arc> into_skip;
    for (size_t i = 0;; ++i) {
      first_nodes_.push_back(i == 0 ? 0 : size());
      const int32_t skip = Add(kSilent, into_skip);
      const int32_t gap = Add(units + kGap, Arcs(ends, mismatch.gap, {{skip, 0}}));
      const int32_t pause = Add(units + kPause, Arcs(ends, 0, {}));
      if (i == words.size()) {
        Add(kSilent, Arcs(ends, 0, {{pause, 0}, {gap, 0}, {skip, 0}}));
        break;
      }
      const Spelling wildcard{units + kAnything};
      const std::span<const Spelling> spellings =
          words[i].spellings.empty() ? std::span(&wildcard, 1) : std::span(words[i].spellings);
      HEARKEN_CHECK(spellings.size() <= kMostSpellings);
      const float length = mismatch.skipped_unit * static_cast<float>(spellings[0].size());
      const float opening = mismatch.skip + length;
      into_skip = Arcs(ends, opening, {{skip, length}, {gap, opening}, {pause, opening}});
      std::vector<int32_t> next_ends;
      for (const Spelling& spelling : spellings) {
        std::vector<int32_t> others = ends;
        std::erase_if(others, [&](int32_t end) { return columns_[end] == spelling[0]; });
        next_ends.push_back(AddSpelling(spelling, Arcs(others, 0, {{pause, 0}, {gap, 0}})));
      }
      ends = std::move(next_ends);
    }
    first_nodes_.push_back(size());
  }

  int32_t size() const { return arcs_.size(); }
  int32_t column(int32_t node) const { return columns_[node]; }
  std::span<const Arc> arcs(int32_t node) const { return arcs_[node]; }

  int32_t Begin(WordRange range) const { return first_nodes_[range.first]; }
  int32_t End(WordRange range) const { return first_nodes_[range.last + 1]; }
  size_t WordOf(int32_t node) const {
    return std::ranges::upper_bound(first_nodes_, node) - first_nodes_.begin() - 1;
  }
  std::span<const int32_t> SilentNodes(int32_t begin, int32_t end) const {
    return {std::ranges::lower_bound(silent_, begin), std::ranges::lower_bound(silent_, end)};
  }

 private:
  static std::vector<Arc> Arcs(std::span<const int32_t> nodes, float cost, std::vector<Arc> arcs) {
    for (const int32_t node : nodes) arcs.push_back({node, cost});
    return arcs;
  }

  int32_t Add(int32_t column, const std::vector<Arc>& arcs) {
    if (column == kSilent) silent_.push_back(size());
    columns_.push_back(column);
    arcs_.Append(arcs);
    return size() - 1;
  }

  int32_t AddSpelling(const Spelling& spelling, const std::vector<Arc>& entries) {
    int32_t last = Add(spelling[0], entries);
    for (size_t i = 1; i < spelling.size(); ++i) {
      std::vector<Arc> arcs{{Add(0, {{last, 0}}), 0}};
      if (spelling[i] != spelling[i - 1]) arcs.push_back({last, 0});
      last = Add(spelling[i], arcs);
    }
    return last;
  }

  std::vector<int32_t> columns_;
  Ragged<Arc> arcs_;                  // Those that enter each node.
  std::vector<int32_t> first_nodes_;  // Of each word, of the text's end, and then the size.
  std::vector<int32_t> silent_;
};

class Viterbi {
 public:
  Viterbi(std::span<const TextWord> words, int32_t separator, const FrameCosts& costs,
          std::span<const WordRange> band, const MismatchCosts& mismatch)
      : graph_(words, costs.units(), mismatch),
        separator_(separator),
        costs_(costs),
        band_(band),
        mismatch_(mismatch),
        row_(costs.units() + TextGraph::kExtras),
        totals_(graph_.size(), kUnreached) {
    alignment_.words.resize(words.size());
  }

  Alignment Run() {
    const int32_t frames = costs_.frames();
    // A kept cost takes eight times the room of a choice.
    const auto block = static_cast<int32_t>(std::max(1.0, std::sqrt(8.0 * frames)));
    RequireRoom(block);
    // Before the first frame, words can only be skipped.
    std::vector<uint8_t> choices(graph_.size());
    totals_[0] = 0;
    StepSilently(1, End(0), choices.data() + 1);

    std::vector<std::vector<double>> kept;
    for (int32_t frame = 0; frame < frames; ++frame) {
      if (frame % block == 0) {
        kept.emplace_back(totals_.begin() + Begin(frame - 1), totals_.begin() + End(frame - 1));
      }
      Step(frame, End(frame), choices.data());
    }
    alignment_.cost = totals_.back();
    HEARKEN_CHECK(alignment_.cost < kUnreached);

    for (int32_t node = graph_.size() - 1; !kept.empty(); kept.pop_back()) {
      const int32_t first = static_cast<int32_t>(kept.size() - 1) * block;
      std::ranges::fill(totals_, kUnreached);
      std::ranges::copy(kept.back(), totals_.begin() + Begin(first - 1));
      node = TraceBack(first, std::min(first + block, frames), node);
    }
    for (std::vector<Spike>& spikes : alignment_.words) std::ranges::reverse(spikes);
    return std::move(alignment_);
  }

 private:
  static constexpr uint8_t kStay = UINT8_MAX;  // Any other choice is the number of an arc.

  int32_t Begin(int32_t frame) const { return graph_.Begin(band_[std::max(frame, 0)]); }
  int32_t End(int32_t frame) const { return graph_.End(band_[std::max(frame, 0)]); }

  void RequireRoom(int32_t block) const {
    double kept = 0;
    double most_choices = 0;
    for (int32_t first = 0; first < costs_.frames(); first += block) {
      const int32_t last = std::min(first + block, costs_.frames()) - 1;
      kept += End(first) - Begin(first);
      most_choices = std::max(most_choices, 1.0 * block * (End(last) - Begin(first)));
    }
    if (kept * sizeof(double) + most_choices > kMostBytes) {
      throw Error(
          "too long a stretch of the text matches nothing in the recording; check that they belong "
          "together, or cut them into parts");
    }
  }

  // Takes the cheapest arc into the node, if that is cheaper than `total`.
  uint8_t Enter(int32_t node, double& total) const {
    uint8_t choice = kStay;
    uint8_t number = 0;
    for (const TextGraph::Arc& arc : graph_.arcs(node)) {
      const double through = totals_[arc.from] + arc.cost;
      choice = through < total ? number : choice;
      total = std::min(total, through);
      ++number;
    }
    return choice;
  }

  void StepSilently(int32_t begin, int32_t end, uint8_t* choices) {
    for (const int32_t node : graph_.SilentNodes(begin, end)) {
      totals_[node] = kUnreached;
      choices[node - begin] = Enter(node, totals_[node]);
    }
  }

  // Advances the nodes below `end` by a frame. Going down, each still finds the old totals.
  void Step(int32_t frame, int32_t end, uint8_t* choices) {
    costs_.Expand(frame, row_);
    float* extra = &row_[costs_.units()];
    extra[TextGraph::kPause] = std::min(row_[0], row_[separator_]);
    extra[TextGraph::kGap] = std::min(extra[TextGraph::kPause], mismatch_.gap_frame);
    extra[TextGraph::kAnything] = std::min(extra[TextGraph::kPause], mismatch_.wildcard_frame);

    const int32_t begin = Begin(frame);
    for (int32_t node = end - 1; node >= begin; --node) {
      const int32_t column = graph_.column(node);
      if (column == TextGraph::kSilent) continue;
      double total = totals_[node];
      choices[node - begin] = Enter(node, total);
      totals_[node] = total + row_[column];
    }
    std::fill(totals_.begin() + Begin(frame - 1), totals_.begin() + begin, kUnreached);
    StepSilently(begin, end, choices);
  }

  // From the path's node after frame `end` - 1 to its node before `first`, noting its spikes.
  int32_t TraceBack(int32_t first, int32_t end, int32_t node) {
    std::vector<std::vector<uint8_t>> choices;
    for (int32_t frame = first; frame < end; ++frame) {
      const int32_t limit = std::min(End(frame), node + 1);
      Step(frame, limit, choices.emplace_back(limit - Begin(frame)).data());
    }
    for (int32_t frame = end - 1; frame >= first;) {
      const uint8_t choice = choices[frame - first][node - Begin(frame)];
      if (graph_.column(node) != TextGraph::kSilent) Note(node, frame--);
      if (choice != kStay) node = graph_.arcs(node)[choice].from;
    }
    return node;
  }

  void Note(int32_t node, int32_t frame) {
    const bool repeats = std::exchange(last_noted_, node) == node;
    const int32_t column = graph_.column(node);
    const bool is_wildcard = column == costs_.units() + TextGraph::kAnything;
    if (column == 0 || (column >= costs_.units() && !is_wildcard)) return;
    std::vector<Spike>& spikes = alignment_.words[graph_.WordOf(node)];
    if (!repeats) spikes.push_back({is_wildcard ? kWildcard : column, frame, frame + 1});
    spikes.back().begin = frame;
  }

  TextGraph graph_;
  int32_t separator_;
  const FrameCosts& costs_;
  std::span<const WordRange> band_;
  MismatchCosts mismatch_;
  std::vector<float> row_;      // The present frame's cost of each column.
  std::vector<double> totals_;  // Of the cheapest path to each node.
  Alignment alignment_;
  int32_t last_noted_ = -1;
};

// Silence costs a wildcard nothing, so it may have taken the pauses around it too.
void TrimWildcard(const FrameCosts& costs, int32_t separator, Spike& spike) {
  const auto is_quiet = [&](int32_t frame) {
    return costs.Best(frame) == 0 || costs.Best(frame) == separator;
  };
  while (spike.end - spike.begin > 1 && is_quiet(spike.begin)) ++spike.begin;
  while (spike.end - spike.begin > 1 && is_quiet(spike.end - 1)) --spike.end;
}

}  // namespace

Alignment AlignWords(std::span<const TextWord> words, int32_t separator, const FrameCosts& costs,
                     std::span<const WordRange> band, const MismatchCosts& mismatch) {
  if (costs.frames() == 0) throw Error("the audio is too short for a single frame");
  HEARKEN_CHECK(std::ssize(band) == costs.frames());
  Alignment alignment = Viterbi(words, separator, costs, band, mismatch).Run();
  for (std::vector<Spike>& spikes : alignment.words) {
    if (!spikes.empty() && spikes[0].unit == kWildcard) TrimWildcard(costs, separator, spikes[0]);
  }
  return alignment;
}

}  // namespace hearken
