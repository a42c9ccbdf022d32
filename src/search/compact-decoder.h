#pragma once
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "graph/compact/compact-graph.h"
#include "lattice/determinize.h"
#include "matrix/matrix.h"
#include "search/beam-search.h"
#include "search/hotwords.h"
#include "search/unknown-words.h"

namespace hearken {

// A path costs its graph cost minus search.acoustic_scale times its scores, so a language model
// weight of w is an acoustic scale of 1 / w. Beams, penalties and boosts are graph costs.
struct CompactDecoderOptions {
  SearchOptions search{.acoustic_scale = 1, .beam = 12, .max_active = 2000, .min_active = 0};
  float word_penalty = 0;  // Added to the graph cost for each word; may be negative.

  // A frame whose blank is likelier than this can only be blank, and a run of them takes one step
  // of the search. The scores must then be log-probabilities. 1 skips nothing.
  float blank_threshold = 1;

  UnknownWords unknown = {};

  // Throws UsageError.
  void Check() const;
};

// From the first frame of a word's first unit to just after the last frame of its last.
struct WordFrames {
  int32_t begin;
  int32_t end;
  bool operator==(const WordFrames&) const = default;
};

// Searches a CompactGraph under CTC's rules. Each thread needs its own, and reuses it for many
// utterances. The graph and the hotwords must outlive it.
//
// As with a TLG, the token of a frame is its column plus 1, and acoustic costs are unscaled.
class CompactDecoder {
 public:
  CompactDecoder(const CompactGraph& graph, const CompactDecoderOptions& options,
                 const Hotwords* hotwords = nullptr);
  CompactDecoder(CompactDecoder&&) noexcept;
  ~CompactDecoder();

  // As BeamSearch's: scores may be -inf but not NaN or +inf, and more steps may follow End. A
  // partial path lacks its unfinished word.
  void Begin();
  void Step(std::span<const float> scores);
  SearchEnd End();
  SearchEnd Pause();

  // Begin, a Step for each row, and End.
  SearchEnd Decode(ConstMatrixView scores);

  // After an End that found a path. The lattices need search.keep_lattice.
  Path BestPath() const;
  Determinized WordLattice(int64_t max_mem = DeterminizeOptions().max_mem);
  Lattice StateLattice();

  // Of the last StateLattice, for DeterminizeAndAlign. They are exact, under a grammar too.
  WordBoundaries Boundaries() const;

  // The id after those of the graph and of the hotwords.
  int32_t unknown_word() const;

  // The name of a word of the graph or of the hotwords, or kUnknownWord.
  std::string_view Word(int32_t word) const;

  // For each word of the best path, of a path through a lattice or of a forced one.
  std::vector<WordFrames> FindWordFrames(const Path& path) const;

 private:
  class Search;
  explicit CompactDecoder(std::unique_ptr<Search> search);
  friend std::optional<Path> ForceWords(const CompactGraph& graph,
                                        const CompactDecoderOptions& options,
                                        std::span<const int32_t> words, ConstMatrixView scores);

  std::unique_ptr<Search> search_;
};

// The best path that says just these words of the graph, with their graph cost under
// options.word_penalty. The beam widens until there is one; nothing if the graph does not allow
// the words, or the frames are too few.
std::optional<Path> ForceWords(const CompactGraph& graph, const CompactDecoderOptions& options,
                               std::span<const int32_t> words, ConstMatrixView scores);

}  // namespace hearken
