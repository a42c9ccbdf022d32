#include "train/trainer-options.h"

#include <algorithm>
#include <cmath>

namespace hearken {

void TrainerOptions::RegisterSettings(Options& options) {
  options.Add("layers", &layers, "LSTM layers.");
  options.Add("cells", &cells, "Cells in each layer and direction.");
  options.Add("bidirectional", &bidirectional, "Read each utterance in both directions.");
  options.Add("epochs", &epochs, "Passes over the training set.");
  options.Add("batch-size", &batch_size, "Utterances in each update, over all the ranks.");
  options.Add("learn-rate", &learn_rate, "AdamW's highest rate.");
  options.Add("warmup-epochs", &warmup_epochs, "Epochs over which the rate rises.");
  options.Add("decay-fraction", &decay_fraction,
              "Last part of the run, over which the rate falls to a hundredth.");
  options.Add("weight-decay", &weight_decay, "AdamW's weight decay.");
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
  options.Add("init-model", &init_model, "Start from this model instead of random weights.");
  options.Add("max-frames", &max_frames,
              "Most input frames in the network at once. A larger batch goes through in parts, "
              "which saves memory and changes the update only by rounding.");
  options.Add("checkpoint-interval", &checkpoint_interval,
              "Seconds between checkpoints; 0 for one after each update.");
  options.Add("max-rollbacks", &max_rollbacks,
              "Times that a diverging run may return to its last good state and halve its rate. "
              "With 0, it goes on whatever the loss, unless its numbers overflow.");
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
  require(max_frames >= 1, "--max-frames must be at least 1");
  require(checkpoint_interval >= 0, "--checkpoint-interval must be at least 0");
  require(max_rollbacks >= 0 && max_rollbacks <= 100, "--max-rollbacks must be from 0 to 100");
  input.Check();
  augment.Check();
}

std::string TrainerOptions::Settings() const {
  TrainerOptions copy = *this;
  Options options;
  copy.RegisterSettings(options);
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
