#include "train/trainer-options.h"

#include <algorithm>
#include <cmath>

#include "base/strings.h"

namespace hearken {

void StreamingOptions::Register(Options& options) {
  options.Add("streaming", &enabled,
              "Train a latency-controlled BiLSTM with causal normalisation, for live recognition "
              "with low latency. Training takes about 1.5 times as long.");
  options.Add("chunk-frames", &sizes.frames,
              "With --streaming, the chunk size, in the network's frames (after subsampling). "
              "Unless this is given, hearken train uses chunks of 0.3 s.");
  options.Add("look-ahead", &sizes.look_ahead,
              "With --streaming, the right context after each chunk, in the network's frames "
              "(after subsampling). Unless this is given, hearken train uses 0.24 s.");
}

void StreamingOptions::Complete(const Options& parsed) const {
  for (const char* name : {"chunk-frames", "look-ahead"}) {
    if (!enabled && parsed.WasSet(name))
      throw UsageError("--{} has no use without --streaming", name);
  }
}

void StreamingOptions::Check() const {
  if (sizes.is_within_limits()) return;
  throw UsageError(
      "--chunk-frames must be from 1 to {0}, and --look-ahead from 0 to {0} and at most {1} chunks",
      Chunking::kMostFrames, Chunking::kMostOverlap);
}

void TrainerOptions::RegisterSettings(Options& options) {
  options.Add("layers", &layers, "The number of LSTM layers.");
  options.Add("cells", &cells, "LSTM cells in each layer and direction.");
  options.Add("bidirectional", &bidirectional,
              "Use BiLSTM layers; with false, unidirectional ones.");
  options.Add("epochs", &epochs, "Passes over the training set.");
  options.Add("batch-size", &batch_size,
              "Utterances in each update. With several ranks, this is their total.");
  options.Add("optimizer", &optimizer,
              "adamw, or muon, which needs fewer epochs. muon updates the LSTMs' weight matrices "
              "with Muon and the other parameters with AdamW.");
  options.Add("learn-rate", &learn_rate, "The peak learning rate.");
  options.Add("warmup-epochs", &warmup_epochs,
              "Epochs over which the learning rate rises linearly to its peak.");
  options.Add("decay-fraction", &decay_fraction,
              "The final fraction of the run, over which the learning rate falls linearly to a "
              "hundredth of its peak.");
  options.Add("weight-decay", &weight_decay, "Decoupled weight decay, as in AdamW.");
  options.Add("max-grad-norm", &max_grad_norm,
              "Clip the norm of a batch's mean gradient to this; 0 for no clipping.");
  options.Add("dropout", &dropout, "The dropout probability on each LSTM layer's outputs.");
  options.Add("cell-dropout", &cell_dropout,
              "The probability of recurrent dropout, on the updates of LSTM cells.");
  options.Add("seed", &seed, kSeedOptionHelp);
  streaming.Register(options);
  input.Register(options);
  augment.Register(options);
}

void TrainerOptions::Register(Options& options) {
  options.Add(
      "fbank-config", &fbank_config,
      "A file of compute-fbank-feats options. Training then reads the audio of wav.scp instead of "
      "feats.scp, and augments it anew in each epoch; --normalize defaults to speech.");
  options.Add("init-model", &init_model, "Start from this network instead of random weights.");
  RegisterSettings(options);
  waveform.Register(options);
  options.Add("noise-dir", &noise_dir, kNoiseDirOptionHelp);
  options.Add("data-threads", &data_threads,
              "Threads that load and augment batches; 0 chooses by --num-threads and the device.");
  options.Add("max-frames", &max_frames,
              "The most input frames in one forward pass. A larger batch is split and its gradient "
              "accumulated, which saves memory and changes the update only by rounding. 0 means "
              "20000 on a CPU, and on a GPU as many as fit.");
  options.Add("checkpoint-interval", &checkpoint_interval, kCheckpointIntervalOptionHelp);
  options.Add(
      "max-rollbacks", &max_rollbacks,
      "How many times a diverging run may roll back to its last good state and halve the learning "
      "rate. With 0, training continues whatever the loss, and fails only on an overflow.");
}

TrainerOptions TrainerOptions::FromConfig(std::string_view config) {
  TrainerOptions result;
  Options options;
  result.Register(options);
  for (const std::string_view setting : Split(Trim(config), '\n')) options.Set(setting);
  return result;
}

void TrainerOptions::Complete(const Options& parsed) {
  streaming.Complete(parsed);
  if (!parsed.WasSet("normalize") && (uses_audio() || streaming.enabled))
    input.normalize = streaming.enabled ? Normalization::kCausal : Normalization::kSpeech;
  if (uses_audio()) return;
  for (const std::string_view name :
       SplitWords("join-share pad-share noise-share min-snr reverb-share band-limit-share "
                  "non-speech-share noise-dir")) {
    if (parsed.WasSet(name)) throw UsageError("--{} has no use without --fbank-config", name);
  }
}

void TrainerOptions::Check() const {
  const auto require = [](bool holds, std::string_view rule) {
    if (!holds) throw UsageError("{}", rule);
  };
  require(layers >= 1 && layers <= 100, "--layers must be from 1 to 100");
  require(cells >= 1 && cells <= 16384, "--cells must be from 1 to 16384");
  require(epochs >= 1, "--epochs must be at least 1");
  require(batch_size >= 1, "--batch-size must be at least 1");
  require(learn_rate > 0 && std::isfinite(learn_rate), "--learn-rate must be above 0");
  require(warmup_epochs >= 0, "--warmup-epochs must be at least 0");
  require(decay_fraction >= 0 && decay_fraction <= 1, "--decay-fraction must be from 0 to 1");
  require(weight_decay >= 0, "--weight-decay must be at least 0");
  require(max_grad_norm >= 0, "--max-grad-norm must be at least 0");
  require(dropout >= 0 && dropout < 1, "--dropout must be at least 0 and below 1");
  require(cell_dropout >= 0 && cell_dropout < 1, "--cell-dropout must be at least 0 and below 1");
  require(max_frames >= 0, "--max-frames must not be negative");
  require(checkpoint_interval >= 0, "--checkpoint-interval must be at least 0");
  require(max_rollbacks >= 0 && max_rollbacks <= 100, "--max-rollbacks must be from 0 to 100");
  require(bidirectional || !streaming.enabled, "--streaming needs --bidirectional=true");
  require(!streaming.enabled || input.normalize == Normalization::kCausal,
          "--streaming needs --normalize=causal, as the others wait for the utterance's end");
  streaming.Check();
  input.Check();
  augment.Check();
  waveform.Check();
  require(data_threads >= 0 && data_threads <= 1024, "--data-threads must be from 0 to 1024");
  require(noise_dir.empty() || waveform.noise_share + waveform.non_speech_share > 0,
          "--noise-dir has no use when no noise is added");
  for (const double speed : augment.Speeds())
    require(!uses_audio() || (speed >= 0.25 && speed <= 4), "--speeds must be from 0.25 to 4");
}

std::string TrainerOptions::Settings() const {
  TrainerOptions copy = *this;
  Options options;
  copy.RegisterSettings(options);
  if (uses_audio()) copy.waveform.Register(options);
  return options.ToConfig();
}

float TrainerOptions::RateAt(int64_t step, int64_t steps_per_epoch) const {
  constexpr double kFloor = 0.01;
  const double steps = static_cast<double>(epochs) * steps_per_epoch;
  const double rise = (step + 1) / std::max<double>(warmup_epochs * steps_per_epoch, 1);
  const double left = (steps - 1 - step) / std::max(decay_fraction * steps, 1.0);
  const double fall = decay_fraction > 0 ? kFloor + (1 - kFloor) * left : 1;
  return static_cast<float>(learn_rate * std::min({rise, fall, 1.0}));
}

}  // namespace hearken
