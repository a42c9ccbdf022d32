#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "model/encoder-runner.h"
#include "model/lstm/layer-mix.h"
#include "model/pretrained/pretrained-model.h"
#include "table/compressed-matrix.h"
#include "train/audio-store.h"
#include "train/corpus.h"

namespace hearken {

// Utterances with their labels and audio, in the same order.
struct LabelledAudio {
  Corpus corpus;
  AudioStore audio;
};

// One of the cached copies of an utterance. Copy 0 is as recorded, and the others are augmented.
struct UtteranceCopy {
  int utterance;
  int copy;
};

struct EncodedExample {
  std::string key;
  std::vector<int32_t> labels;
  std::vector<CompressedMatrix> layers;  // The features of each, or just their mix.

  Matrix Mixed(const LayerMix& mix, size_t first_layer) const;
};

// What draws the augmented copies. All must outlive the encoder that is given it.
struct CopyRecipe {
  const WaveformAugmenter& augmenter;
  const TokenList& tokens;
  uint64_t seed;
  double frames_per_second;  // Of the network that will learn from them.
};

// Where a frozen encoder runs. All the features of one training run come from one such device.
struct EncoderDevice {
  Backend* gpu = nullptr;  // The threads take turns on it. If null, each runs the encoder itself.
  Precision cpu_precision = Precision::kInt8;
  size_t cpu_memory = SIZE_MAX;  // A cap on the weights and the threads' batches together.

  // Takes `trainer` if it is a GPU with room for those layers, and otherwise the CPU.
  static EncoderDevice Choose(const PretrainedModel& model, const std::vector<int>& layers,
                              Backend& trainer, Precision cpu_precision);

  // As in "CPU (int8)".
  std::string Name() const;
};

// Runs a frozen encoder over copies of utterances, on all of a pool's threads. An example depends
// only on the device, the seed, the copy and the key.
class ExampleEncoder {
 public:
  // The layers are kept apart if the mix has no weights.
  ExampleEncoder(const PretrainedModel& model, const EncoderDevice& device, LayerMix mix,
                 ThreadPool& pool);
  ~ExampleEncoder();
  ExampleEncoder(const ExampleEncoder&) = delete;
  ExampleEncoder& operator=(const ExampleEncoder&) = delete;

  // In the order given. An augmented copy may be followed by an example without speech.
  std::vector<EncodedExample> Encode(const LabelledAudio& set,
                                     std::span<const UtteranceCopy> copies,
                                     const CopyRecipe& recipe);

  // The seconds that a second of audio takes, by a short trial.
  double TimeAudioSecond();

 private:
  struct Clip {
    std::string key;
    std::vector<int32_t> labels;
    Samples samples;
  };

  std::vector<Clip> MakeClips(const LabelledAudio& set, UtteranceCopy copy,
                              const CopyRecipe& recipe) const;
  std::vector<EncodedExample> Run(std::vector<Clip> clips, int worker) const;

  ThreadPool& pool_;
  int width_;
  LayerMix mix_;
  bool is_on_gpu_;
  std::vector<std::unique_ptr<Backend>> backends_;  // Of the threads, unless they share a GPU.
  AcousticModel model_;
  std::vector<std::unique_ptr<EncoderRunner>> runners_;
};

}  // namespace hearken
