#pragma once
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "augment/waveform-augmenter.h"
#include "base/thread-pool.h"
#include "corpus/speech-corpus.h"
#include "io/scratch.h"

namespace hearken {

// Recordings at one rate, for reading again and again in any order. Each is decoded once, and kept
// in a scratch file with 16 bits at its own scale. Past a budget of bytes, only the output of
// commands is kept, and files are decoded each time. Any number of threads may read at once.
class AudioStore {
 public:
  AudioStore(int rate, std::optional<PcmFormat> raw, uint64_t budget = uint64_t{2} << 30)
      : rate_(rate), raw_(raw), budget_(budget) {}

  // Runs on the pool's threads, with the place among `utterances` and the samples.
  using Visitor = std::function<void(size_t place, const Samples& samples)>;
  // Returns for each utterance why it could not be read and is left out; empty if it was added.
  std::vector<std::string> Add(std::span<const CorpusUtterance> utterances, ThreadPool& pool,
                               const Visitor& visit = {});
  // Adds a recording of any length, as pieces of a few seconds. Throws Error.
  void AddInPieces(const CorpusUtterance& recording);
  // The same for all those of --noise-dir. Those that cannot be read are named.
  void AddNoises(const std::string& folder, const RawAudioOptions& raw);

  int size() const { return static_cast<int>(rows_.size()); }
  Samples Read(int index) const;
  Recordings recordings() const {
    return {size(), [this](int index) { return Read(index); }};
  }
  // Changes when any samples do.
  uint64_t fingerprint() const { return fingerprint_; }

 private:
  void Keep(const std::string& packed, const CorpusUtterance* file);

  int rate_;
  std::optional<PcmFormat> raw_;
  uint64_t budget_;
  ScratchRows rows_;  // A letter for the kind, then samples, or a span and a file's name.
  uint64_t kept_bytes_ = 0;
  uint64_t fingerprint_ = 0;
};

}  // namespace hearken
