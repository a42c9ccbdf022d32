#pragma once
#include <functional>
#include <vector>

#include "recognizer/audio-scorer.h"
#include "recognizer/model-directory.h"
#include "recognizer/posterior-decoder.h"

namespace hearken {

// The defaults for a model directory. Small networks are less sure of themselves than those that
// DecoderSettings is set for, and need a wider search.
DecoderSettings ModelDecoderSettings();

// Gives a recording's next samples, as AudioScorer takes them; none at the end.
using SampleSource = std::function<std::vector<float>()>;

// From recordings of any length to words, in bounded memory. Each thread needs its own. The model,
// the backend and the hotwords, which may be null, must outlive it.
class Transcriber {
 public:
  Transcriber(const ModelDirectory& model, Backend& backend, const DecoderSettings& settings,
              const Hotwords* hotwords, double longest_piece_seconds = 20);

  // Reads a recording to its end. Pieces of several recordings share the network's batches, so
  // `transcript` must stay where it is until Flush has completed it. After an exception, the
  // transcriber is of no more use.
  void Add(const SampleSource& source, Transcript& transcript);
  void Flush();

 private:
  struct Place {
    Transcript* transcript;
    int64_t start;  // In samples.
    bool continues;
  };

  void Join(Matrix scores, int64_t start, Transcript& transcript);
  int SettleWords(int limit, Transcript& transcript);
  Transcript Decode(PosteriorDecoder& decoder) const;
  void Append(Transcript found, Transcript& transcript) const;

  const AcousticModel& model_;
  double longest_piece_;
  AudioScorer scorer_;
  PosteriorDecoder decoder_;
  PosteriorDecoder timed_decoder_;
  // The batch that is being gathered.
  std::vector<Matrix> inputs_;
  std::vector<Place> places_;
  int64_t batch_frames_ = 0;
  // The scores whose words are not yet in a transcript.
  Matrix open_;
  int64_t open_start_ = 0;
};

}  // namespace hearken
