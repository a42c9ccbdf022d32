#include "train/trainer-options.h"

#include <algorithm>
#include <cmath>

#include "base/strings.h"

namespace hearken {

void StreamingOptions::Register(Options& options) {
  options.Add(
      "streaming", &enabled,
      "Train a latency-controlled BiLSTM with causal normalisation, which recognises speech "
      "as it comes. That takes about half as long again.");
  options.Add("chunk-frames", &sizes.frames,
              "With --streaming, the network's frames that are scored at a time. hearken train's "
              "default is 0.3 s of them.");
  options.Add("look-ahead", &sizes.look_ahead,
              "With --streaming, the frames after a chunk that the network waits for. hearken "
              "train's default is 0.24 s of them.");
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
  options.Add("layers", &layers, "LSTM layers.");
  options.Add("cells", &cells, "Cells in each layer and direction.");
  options.Add("bidirectional", &bidirectional, "Read each utterance in both directions.");
  streaming.Register(options);
  options.Add("epochs", &epochs, "Passes over the training set.");
  options.Add("batch-size", &batch_size, "Utterances in each update, over all the ranks.");
  options.Add("optimizer", &optimizer,
              "adamw; or muon, for the LSTMs' matrices, which needs fewer epochs.");
  options.Add("learn-rate", &learn_rate, "The highest learning rate.");
  options.Add("warmup-epochs", &warmup_epochs, "Epochs over which the rate rises.");
  options.Add("decay-fraction", &decay_fraction,
              "Last part of the run, over which the rate falls to a hundredth.");
  options.Add("weight-decay", &weight_decay, "Decoupled weight decay, as in AdamW.");
  options.Add("max-grad-norm", &max_grad_norm,
              "Limit on the norm of a batch's mean gradient; 0 for none.");
  options.Add("dropout", &dropout, "Share of each LSTM layer's outputs to drop.");
  options.Add("cell-dropout", &cell_dropout, "Share of the updates of LSTM cells to drop.");
  options.Add("seed", &seed, "Settles the first weights, the order, dropout and augmentation.");
  input.Register(options);
  augment.Register(options);
}

void TrainerOptions::Register(Options& options) {
  RegisterSettings(options);
  options.Add(
      "fbank-config", &fbank_config,
      "Train on the audio of wav.scp, augmented afresh in each epoch, instead of feats.scp. "
      "This names the options of compute-fbank-feats. --normalize is then speech by default.");
  waveform.Register(options);
  options.Add("noise-dir", &noise_dir, kNoiseDirOptionHelp);
  options.Add("data-threads", &data_threads,
              "Threads that prepare batches; 0 to suit --num-threads and the device.");
  options.Add("init-model", &init_model, "Start from this model instead of random weights.");
  options.Add("max-frames", &max_frames,
              "Most input frames in the network at once. A larger batch goes through in parts, "
              "which saves memory and changes the update only by rounding. 0 means 20000 on a CPU, "
              "and on a GPU as many as fit.");
  options.Add("checkpoint-interval", &checkpoint_interval,
              "Seconds between checkpoints; 0 for one after each update.");
  options.Add("max-rollbacks", &max_rollbacks,
              "Times that a diverging run may return to its last good state and halve its rate. "
              "With 0, it goes on whatever the loss, unless its numbers overflow.");
}

void TrainerOptions::Complete(const Options& parsed) {
  streaming.Complete(parsed);
  if (!parsed.WasSet("normalize") && (uses_audio() || streaming.enabled))
    input.normalize = streaming.enabled ? Normalization::kCausal : Normalization::kSpeech;
  if (uses_audio()) return;
  for (const std::string_view name :
       SplitWords("join-share pad-share noise-share min-snr reverb-share band-limit-share "
                  "non-speech-share "
                  "noise-dir")) {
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
