#pragma once
#include <memory>
#include <optional>

#include "augment/waveform-augmenter.h"
#include "feat/fbank-frontend.h"
#include "feat/feature-extraction.h"
#include "lexicon/token-list.h"
#include "train/audio-store.h"
#include "train/corpus.h"
#include "train/example-source.h"
#include "train/trainer-options.h"

namespace hearken {

// The recordings of a run that trains on audio, and its front end.
struct TrainingAudio {
  TrainingAudio(const TrainerOptions& options, const std::string& units);

  // Reads a data directory's wav.scp and segments into `store`, in the order of the corpus that it
  // returns. Utterances with no labels, or whose audio cannot be read, are named and left out.
  // Those of the training set make up the front end's statistics.
  Corpus Read(const std::string& dir, const LabelTable& labels, AudioStore& store,
              ThreadPool& pool);

  FbankConfig config;
  FbankFrontendOptions frontend;
  AudioStore train;
  AudioStore valid;
  AudioStore noises;
  TokenList tokens;
};

// Makes examples of a corpus's audio, through the front end of recognition.
class AudioSource final : public ExampleSource {
 public:
  // With no `augment`, each utterance is prepared as it is for decoding. All must outlive it.
  AudioSource(const Corpus& corpus, const AudioStore& store, const TrainingAudio& audio,
              const TrainerOptions* augment, int threads);

  float ExpectedLength(int utterance, uint64_t) const override {
    return corpus_.lengths[utterance];
  }

 private:
  Matrix Normalized(const Samples& samples) const;
  Matrix AugmentedInput(const Samples& samples, Random& random) const;
  Example MakeSpeech(int utterance, uint64_t epoch_seed) const;
  std::optional<Example> MakeNonSpeech(int utterance, uint64_t epoch_seed) const;
  std::vector<Example> MakeExamples(std::span<const int> utterances, uint64_t epoch_seed) override;

  const Corpus& corpus_;
  const AudioStore& store_;
  const TrainingAudio& audio_;
  const TrainerOptions* augment_;
  FbankFrontend frontend_;
  std::optional<WaveformAugmenter> augmenter_;
  ThreadPool pool_;
};

}  // namespace hearken
