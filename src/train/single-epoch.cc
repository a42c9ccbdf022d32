#include "train/single-epoch.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "base/log.h"
#include "base/random.h"
#include "base/stopwatch.h"
#include "base/tally.h"
#include "io/table.h"
#include "matrix/ctc-labels.h"
#include "train/batch-queue.h"
#include "train/ctc-objective.h"
#include "train/optimizer.h"

namespace hearken {
namespace {

UpdateSettings CheckedSettings(const SingleEpochOptions& options) {
  if (options.num_sequence < 1 || options.frame_limit < 1 || options.report_step < 1) {
    throw UsageError("--num-sequence, --frame-limit and --report-step must be at least 1");
  }
  if (options.learn_rate < 0 || options.momentum < 0 || options.momentum >= 1) {
    throw UsageError("--learn-rate must be at least 0, and --momentum at least 0 and below 1");
  }
  if (options.adagrad_epsilon <= 0 || options.rms_prop_rho < 0 || options.rms_prop_rho > 1) {
    throw UsageError("--adagrad-epsilon must be above 0, and --rms-prop-rho from 0 to 1");
  }
  if (options.opt_algorithm == "SGD") return SgdSettings(options.learn_rate, options.momentum);
  if (options.opt_algorithm == "Adagrad") {
    return AdagradSettings(options.learn_rate, options.momentum, options.adagrad_epsilon);
  }
  if (options.opt_algorithm == "RMSProp") {
    return RmsPropSettings(options.learn_rate, options.momentum, options.adagrad_epsilon,
                           options.rms_prop_rho);
  }
  throw UsageError("--opt-algorithm must be SGD, Adagrad or RMSProp, not '{}'",
                   options.opt_algorithm);
}

// Scripts pass the same options to every epoch, so the weights stand in for the epoch's number.
uint64_t EpochSeed(int64_t seed, const Model& model) {
  uint64_t sum = 0;
  for (const float weight : model.parameters) sum += std::bit_cast<uint32_t>(weight);
  return DeriveSeed(seed, sum);
}

// Cuts a stream of utterances into Eesen's batches.
class StreamBatcher {
 public:
  StreamBatcher(const SingleEpochOptions& options, const Network& network, uint64_t seed,
                const std::string& feats_rspecifier, const std::string& labels_rspecifier)
      : options_(options),
        network_(network),
        seed_(seed),
        feats_(feats_rspecifier),
        labels_(labels_rspecifier) {}

  std::optional<Batch> Next() {
    Batch batch;
    std::vector<Example> examples;
    int longest = 0;
    while (std::ssize(examples) < options_.num_sequence) {
      if (!held_) held_ = Read(batch.skips);
      if (!held_) break;
      // The limit counts the padding that Eesen would need, so that the batches are its batches.
      longest = std::max(longest, held_->feats.rows());
      if (static_cast<double>(examples.size() + 1) * longest > options_.frame_limit) break;
      examples.push_back(*std::exchange(held_, std::nullopt));
    }
    if (examples.empty() && batch.skips.empty()) return std::nullopt;
    batch.AddParts(examples, std::numeric_limits<int>::max());
    return batch;
  }

 private:
  std::optional<Example> Read(std::vector<Skip>& skips) {
    while (!ended_) {
      auto* entry = feats_.Next();
      if (entry == nullptr) {
        ended_ = true;
        labels_.Close();
        break;
      }
      const std::vector<int32_t>* labels = labels_.Find(entry->key);
      if (labels == nullptr) {
        skips.push_back({entry->key, "the labels table has no entry for it"});
        continue;
      }
      Example example{entry->key, std::move(entry->value), *labels, DeriveSeed(seed_, entry->key)};
      WithContext(feats_.Where(), [&] {
        CheckCtcLabels(example.labels, network_.output_dim());
        if (!example.feats.empty()) network_.CheckInput(example.feats);
      });
      std::string fault = ExampleFault(example);
      if (example.feats.rows() > options_.frame_limit) {
        fault = fmt::format("it has {} frames, more than --frame-limit={}", example.feats.rows(),
                            options_.frame_limit);
      }
      if (fault.empty()) return example;
      skips.push_back({example.key, fault});
    }
    return std::nullopt;
  }

  const SingleEpochOptions& options_;
  const Network& network_;
  uint64_t seed_;
  TableReader<Matrix> feats_;
  RandomAccessTableReader<std::vector<int32_t>> labels_;
  std::optional<Example> held_;  // Read, but left for the next batch.
  bool ended_ = false;
};

void WriteHypotheses(std::span<const Hypothesis> hypotheses, Output& output) {
  for (const Hypothesis& hypothesis : hypotheses) {
    output.Write(hypothesis.key);
    for (const GreedyToken& token : hypothesis.tokens) {
      output.Write(fmt::format(" | {} {} {:.6g}", token.label, token.frame, token.posterior));
    }
    output.Put('\n');
  }
}

}  // namespace

void SingleEpochOptions::Register(Options& options) {
  options.Add("learn-rate", &learn_rate, "Step size, applied to a batch's summed gradient.");
  options.Add("momentum", &momentum, "Share of each step that is carried into the next.");
  options.Add("opt-algorithm", &opt_algorithm, "SGD, Adagrad or RMSProp.");
  options.Add("adagrad-epsilon", &adagrad_epsilon, "Added under Adagrad's and RMSProp's root.");
  options.Add("rms-prop-rho", &rms_prop_rho, "Decay of RMSProp's sums of squares.");
  options.Add("cross-validate", &cross_validate,
              "Only measure: no dropout, update or output model.");
  options.Add("num-sequence", &num_sequence, "Most utterances in a batch.");
  options.Add("frame-limit", &frame_limit,
              "Limit on a batch's utterances times its longest length; a longer utterance is "
              "skipped.");
  options.Add("report-step", &report_step, "Utterances between progress lines at --verbose=1.");
  options.Add("seed", &seed, "With the model and the key, this settles the dropout masks.");
  options.Add("sequence-out-file", &sequence_out_file,
              "Write each greedy path here, as 'key | label frame posterior | ...'.");
}

EpochStats RunSingleEpoch(const SingleEpochOptions& options, Backend& backend,
                          const std::string& feats_rspecifier, const std::string& labels_rspecifier,
                          Model& model) {
  const UpdateSettings settings = CheckedSettings(options);
  const Pass pass = options.cross_validate ? Pass::kInference : Pass::kTraining;
  Network network(backend, model);
  std::optional<Output> sequences;
  if (!options.sequence_out_file.empty()) sequences.emplace(options.sequence_out_file);
  CtcObjective objective(network, sequences.has_value());
  std::optional<Optimizer> optimizer;
  if (pass == Pass::kTraining)
    optimizer.emplace(network, settings.rule, OptimizerState{{}, model.accumulators});
  StreamBatcher batcher(options, network, EpochSeed(options.seed, model), feats_rspecifier,
                        labels_rspecifier);
  BatchQueue queue([&] { return batcher.Next(); });

  Tally tally;
  EpochStats total;
  EpochStats recent;
  TimeSpent time;
  const Stopwatch epoch_watch;
  Stopwatch watch;
  while (const std::optional<Batch> batch = queue.Pop()) {
    time.waiting += watch.Lap();
    const BatchResult result = objective.Run(pass, *batch, time, queue.Peek());
    watch.Lap();
    if (optimizer && result.stats.utterances > 0) optimizer->Update(settings);
    time.update += watch.Lap();

    for (const Skip& skip : result.skips) tally.Skip(skip.key, skip.reason);
    tally.Done(result.stats.utterances);
    if (sequences) WriteHypotheses(result.hypotheses, *sequences);
    total += result.stats;
    recent += result.stats;
    if (recent.utterances >= options.report_step) {
      constexpr double kFramesInHour = 100 * 3600;  // Eesen's line assumes 10 ms frames.
      LogVerbose(1, "After {} sequences ({:.6g}Hr): Obj(log[Pzx]) = {:.6g}   TokenAcc = {:.6g}%",
                 total.utterances, total.frames / kFramesInHour, -recent.MeanLoss(),
                 recent.TokenAccuracy());
      recent = {};
    }
  }
  tally.RequireSome();
  if (sequences) sequences->Close();
  tally.Report();
  LogInfo("{:.0f} frames/s on {}: {}", total.frames / epoch_watch.Elapsed(), backend.Description(),
          time.Summary());

  if (optimizer) {
    model.parameters = network.ToModel().parameters;
    if (settings.rule != UpdateRule::kSgd) {
      model.accumulators = optimizer->State().squares;
      for (LayerSpec& layer : model.layers) layer.has_accumulators = layer.is_trainable();
    }
  }
  return total;
}

}  // namespace hearken
