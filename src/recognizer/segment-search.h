#pragma once
#include <optional>
#include <span>

#include "recognizer/posterior-decoder.h"

namespace hearken {

// The network's input or scores for one piece of speech between pauses.
struct Piece {
  Matrix frames;
  double start = 0;        // Seconds into the recording.
  bool continues = false;  // There was no pause to end it at, so the next repeats its last seconds.
};

// From the scores of a recording's pieces to its words. Transcription, tuning and reports all
// search through this, so they agree. Each thread needs its own. The graph and the hotwords, which
// may be null, must outlive it.
class PieceDecoder {
 public:
  PieceDecoder(const GraphDirectory& graph, const DecoderSettings& settings,
               const Hotwords* hotwords);

  // Takes a recording's next piece. The words are complete after one that does not continue.
  void Add(const Piece& piece, Transcript& transcript);

  Transcript Decode(std::span<const Piece> pieces);

 private:
  void Join(const Piece& piece, Transcript& transcript);
  int SettleWords(int limit, Transcript& transcript);
  void Append(Transcript found, Transcript& transcript) const;

  const GraphDirectory& graph_;
  DecoderSettings settings_;
  const Hotwords* hotwords_;
  PosteriorDecoder decoder_;
  std::optional<PosteriorDecoder> timed_decoder_;
  // The scores whose words are not yet in a transcript.
  Matrix open_;
  double open_start_ = 0;
};

}  // namespace hearken
