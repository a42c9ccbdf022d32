#pragma once
#include <functional>
#include <vector>

#include "recognizer/audio-scorer.h"
#include "recognizer/model-directory.h"
#include "recognizer/segment-search.h"

namespace hearken {

// The defaults for a model directory. Small networks are less sure of themselves than those that
// DecoderSettings is set for, and need a wider search.
DecoderSettings ModelDecoderSettings();

// Gives a recording's next samples, as AudioScorer takes them; none at the end.
using SampleSource = std::function<std::vector<float>()>;

inline constexpr double kLongestPieceSeconds = 20;

// Cuts a recording at its pauses, and gives `take` the network's input for each piece of speech.
// `seconds` follows the length so far. Threads may share the scorer for this.
void ForEachPiece(const SampleSource& source, const AudioScorer& scorer, double& seconds,
                  const std::function<void(Piece input)>& take,
                  double longest_seconds = kLongestPieceSeconds);

// From recordings of any length to words, in bounded memory. Each thread needs its own. The model,
// the backend and the hotwords, which may be null, must outlive it.
class Transcriber {
 public:
  Transcriber(const ModelDirectory& model, Backend& backend, const DecoderSettings& settings,
              const Hotwords* hotwords, double longest_piece_seconds = kLongestPieceSeconds);

  // Reads a recording to its end. Pieces of several recordings share the network's batches, so
  // `transcript` must stay where it is until Flush has completed it. After an exception, the
  // transcriber is of no more use.
  void Add(const SampleSource& source, Transcript& transcript);
  void Flush();

 private:
  double longest_piece_;
  std::string language_;
  AudioScorer scorer_;
  PieceDecoder decoder_;
  // The batch that is being gathered.
  std::vector<Piece> pieces_;
  std::vector<Transcript*> transcripts_;
  int64_t batch_frames_ = 0;
};

}  // namespace hearken
