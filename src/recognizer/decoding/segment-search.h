#pragma once
#include <optional>
#include <span>

#include "recognizer/decoding/posterior-decoder.h"
#include "recognizer/stream/score-chunk.h"

namespace hearken {

// The defaults for a model directory. Small networks are less sure of themselves than those that
// DecoderSettings is set for, and need a wider search.
DecoderSettings ModelDecoderSettings();

// From the chunks of a recording's scores to its words, in bounded memory. Each thread needs its
// own, for any number of recordings. The graph and the hotwords, which may be null, must outlive
// it.
class SegmentSearch {
 public:
  SegmentSearch(const GraphDirectory& graph, const DecoderSettings& settings,
                const Hotwords* hotwords);

  // `pending` is the recording's own, and starts empty: the scores whose words are not yet final.
  // None are left after a chunk that does not continue.
  // There is one result, or one for each sentence of a grammar.
  std::vector<Transcript> Add(const ScoreChunk& chunk, ScoreChunk& pending);
  Transcript Decode(std::span<const ScoreChunk> chunks);

  // The best words for scores that will go on. It is quick if they begin with the last call's.
  Transcript SearchSoFar(const ScoreChunk& chunk);

 private:
  void MoveInTime(Transcript& transcript, const ScoreChunk& chunk) const;
  Transcript Search(PosteriorDecoder& decoder, const ScoreChunk& chunk) const;
  void SearchParts(const ScoreChunk& chunk, std::vector<Transcript>& parts);
  std::vector<Transcript> SearchSentences(const ScoreChunk& chunk);
  Transcript SettleWords(ScoreChunk& pending);

  const GraphDirectory& graph_;
  DecoderSettings settings_;
  const Hotwords* hotwords_;
  PosteriorDecoder decoder_;
  std::optional<PosteriorDecoder> timed_decoder_;
  std::optional<PosteriorDecoder> partial_decoder_;
};

}  // namespace hearken
