#pragma once
#include <cstdint>
#include <string>

#include "augment/waveform-augmenter.h"
#include "feat/net-input.h"
#include "model/chunking.h"
#include "train/augment.h"

namespace hearken {

inline constexpr std::string_view kNoiseDirOptionHelp =
    "A folder of noise recordings, without speech, to mix into the training audio as well as the "
    "generated noises.";
inline constexpr std::string_view kSeedOptionHelp =
    "The random seed for the initial weights, shuffling, dropout and augmentation.";
inline constexpr std::string_view kCheckpointIntervalOptionHelp =
    "Seconds between checkpoints; 0 for one after each update.";

enum class OptimizerKind { kAdamW, kMuon };
constexpr std::string_view EnumNames(OptimizerKind) { return "adamw muon"; }

// Whether to train a latency-controlled BiLSTM, and its sizes in the network's frames.
struct StreamingOptions {
  bool enabled = false;
  Chunking sizes{10, 8};

  void Register(Options& options);
  void Complete(const Options& parsed) const;  // Refuses sizes without --streaming.
  void Check() const;
  Chunking chunking() const { return enabled ? sizes : Chunking(); }
};

struct TrainerOptions {
  int layers = 3;
  int cells = 128;
  bool bidirectional = true;
  StreamingOptions streaming;
  std::string init_model;

  int epochs = 40;
  int batch_size = 16;
  OptimizerKind optimizer = OptimizerKind::kAdamW;
  float learn_rate = 3e-3F;
  float warmup_epochs = 1;
  float decay_fraction = 0.5F;
  float weight_decay = 0.1F;
  float max_grad_norm = 5;
  float dropout = 0.2F;
  float cell_dropout = 0;
  int64_t seed = 1;
  NetInputOptions input;
  AugmentOptions augment;

  // With this path, the run trains on audio. The rest of the group has no use without it.
  std::string fbank_config;
  WaveformOptions waveform;
  std::string noise_dir;

  // Whether features on disk include augmented copies. No option sets it.
  bool has_augmented_copies = false;

  static constexpr int64_t kMaxFramesOnCpu = 20000;
  int64_t max_frames = 0;
  int data_threads = 0;
  double checkpoint_interval = 30;
  int max_rollbacks = 10;

  void Register(Options& options);
  // From "--name=value" lines, such as those of Settings().
  static TrainerOptions FromConfig(std::string_view config);
  // Sets the defaults that depend on --fbank-config, and refuses the options that need it.
  void Complete(const Options& parsed);
  void Check() const;
  bool uses_audio() const { return !fbank_config.empty(); }

  // The settings that a checkpoint must share with the run that resumes it, a line each.
  std::string Settings() const;

  // The learning rate of an update, counted from 0: a linear rise, a plateau, and a linear fall
  // to a hundredth.
  float RateAt(int64_t step, int64_t steps_per_epoch) const;

 private:
  void RegisterSettings(Options& options);
};

}  // namespace hearken
