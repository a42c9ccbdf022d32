#include "train/eesen/single-epoch.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "base/counted.h"
#include "base/log.h"
#include "base/random.h"
#include "base/stopwatch.h"
#include "base/tally.h"
#include "model/lstm/nnet-memory.h"
#include "text/symbol-table.h"
#include "train/batch-queue.h"
#include "train/ctc-objective.h"
#include "train/eesen/job-averager.h"
#include "train/eesen/stream-batcher.h"
#include "train/optimizer.h"

namespace hearken {
namespace {

UpdateSettings SettingsOf(const SingleEpochOptions& options) {
  if (options.opt_algorithm == "SGD") return SgdSettings(options.learn_rate, options.momentum);
  if (options.opt_algorithm == "Adagrad") {
    return AdagradSettings(options.learn_rate, options.momentum, options.adagrad_epsilon);
  }
  if (options.opt_algorithm == "RMSProp") {
    return RmsPropSettings(options.learn_rate, options.momentum, options.adagrad_epsilon,
                           options.rms_prop_rho,
                           options.eesen_arithmetic ? 0.1F : 1 - options.rms_prop_rho);
  }
  throw UsageError("--opt-algorithm must be SGD, Adagrad or RMSProp, not '{}'",
                   options.opt_algorithm);
}

// Scripts pass the same options to every epoch, so the weights stand in for the epoch's number.
uint64_t EpochSeed(int64_t seed, const Nnet& model) {
  uint64_t sum = 0;
  for (const float weight : model.parameters) sum += std::bit_cast<uint32_t>(weight);
  return DeriveSeed(seed, sum);
}

double WeightNorm(const Network& network) {
  return std::sqrt(network.backend().SumOfSquares(network.parameters()));
}

// Weights can grow so large that every later utterance overflows, and yet be finite.
void CheckForDivergence(const Network& network, double first_norm, int64_t utterances) {
  constexpr double kLargestGrowth = 1e15;
  if (WeightNorm(network) <= first_norm + kLargestGrowth) return;
  throw Error(
      "training diverged within {}, leaving huge or NaN weights; lower --learn-rate, "
      "or give the layers a <MaxGrad>",
      Counted(utterances, "utterance"));
}

// Shows each utterance's greedy path in the ways that the options ask for.
class PathWriter {
 public:
  PathWriter(const SingleEpochOptions& options, int outputs) {
    if (!options.sequence_out_file.empty()) file_.emplace(options.sequence_out_file);
    if (options.token_symbol_table.empty()) return;
    const SymbolTable table = SymbolTable::Read(options.token_symbol_table);
    // tokens.txt numbers each unit one higher than units.txt does.
    const int shift = table.Find("<blk>") == 1 ? 1 : 0;
    for (int label = 1; label < outputs; ++label) units_.push_back(table.Symbol(label + shift));
  }

  void Write(const Hypothesis& hypothesis) {
    if (file_) {
      file_->Write(hypothesis.key);
      for (const GreedyToken& token : hypothesis.tokens) {
        file_->Write(fmt::format(" | {} {} {:g}", token.label, token.frame, token.posterior));
      }
      file_->Put('\n');
    }
    if (units_.empty()) return;
    std::string line = hypothesis.key;
    for (const GreedyToken& token : hypothesis.tokens) line += ' ' + units_[token.label - 1];
    LogBareLine(line);
  }

  void Close() {
    if (file_) file_->Close();
  }

 private:
  std::optional<Output> file_;
  std::vector<std::string> units_;
};

void LogProgress(const SingleEpochOptions& options, const EpochStats& total,
                 const EpochStats& recent) {
  const std::string done = fmt::format("After {} sequences ({:g}Hr)", total.utterances,
                                       total.frames * options.frame_shift / 3600);
  if (options.targets == Targets::kSequence) {
    LogVerbose(1, "{}: Obj(log[Pzx]) = {:g}   TokenAcc = {:g}%", done, -recent.MeanLoss(),
               recent.TokenAccuracy());
  } else {
    LogVerbose(1, "{}: Xent = {:g}   FrameAcc = {:g}%", done, recent.loss / recent.frames,
               recent.TokenAccuracy());
  }
}

}  // namespace

void SingleEpochOptions::Register(Options& options) {
  options.Add("learn-rate", &learn_rate,
              "The learning rate. It applies to a batch's summed gradient, not to the mean.");
  options.Add("momentum", &momentum,
              "The momentum: the fraction of each step that is carried into the next.");
  options.Add("opt-algorithm", &opt_algorithm, "The optimiser: SGD, Adagrad or RMSProp.");
  options.Add("adagrad-epsilon", &adagrad_epsilon,
              "The epsilon that Adagrad and RMSProp add to the squared gradients before taking "
              "their root.");
  options.Add("rms-prop-rho", &rms_prop_rho,
              "The decay of RMSProp's running mean of squared gradients.");
  options.Add("eesen-arithmetic", &eesen_arithmetic,
              "Reproduce two bugs of Eesen's: Adagrad and RMSProp ignore <LearnRateCoef>, and "
              "RMSProp weights each new squared gradient by 0.1 instead of 1 - rho.");
  options.Add("cross-validate", &cross_validate,
              "Only measure the loss and accuracy: no dropout, no updates and no output model.");
  options.Add("report-step", &report_step,
              "Utterances between the progress lines that --verbose=1 prints.");
  options.Add("frame-shift", &frame_shift,
              "Seconds between the network's input frames. It is used only for the hours in the "
              "progress lines.");
  options.Add("seed", &seed,
              "The random seed for dropout. The masks also depend on the input model and the "
              "utterance's key, so they differ in each epoch.");
}

void SingleEpochOptions::RegisterBatching(Options& options) {
  options.Add("num-sequence", &num_sequence, "The most utterances in a batch.");
  options.Add("frame-limit", &frame_limit,
              "The most frames in a batch, counted as its utterances times the longest one's "
              "frames. A longer utterance is skipped.");
}

void SingleEpochOptions::UpdateAfterEachUtterance() {
  num_sequence = 1;
  frame_limit = std::numeric_limits<double>::infinity();
}

void SingleEpochOptions::Check() const {
  const auto require = [](bool holds, std::string_view name, std::string_view range) {
    if (!holds) throw UsageError("--{} must be {}", name, range);
  };
  require(learn_rate >= 0 && std::isfinite(learn_rate), "learn-rate", "finite and at least 0");
  require(momentum >= 0 && momentum < 1, "momentum", "at least 0 and below 1");
  require(adagrad_epsilon > 0, "adagrad-epsilon", "above 0");
  require(rms_prop_rho >= 0 && rms_prop_rho <= 1, "rms-prop-rho", "from 0 to 1");
  require(report_step >= 1, "report-step", "at least 1");
  require(frame_shift > 0, "frame-shift", "above 0");
  require(num_sequence >= 1, "num-sequence", "at least 1");
  require(frame_limit >= 1, "frame-limit", "at least 1");
  require(utts_per_avg >= 1, "utts-per-avg", "at least 1");
  SettingsOf(*this);
  jobs.Check();
}

SingleEpochResult RunSingleEpoch(const SingleEpochOptions& options, Backend& backend,
                                 const std::string& feats_rspecifier,
                                 const std::string& labels_rspecifier, Nnet& model,
                                 JobGroup* jobs) {
  const UpdateSettings settings = SettingsOf(options);
  const bool adaptive = settings.rule != UpdateRule::kSgd;
  const Pass pass = options.cross_validate ? Pass::kInference : Pass::kTraining;
  if (pass == Pass::kTraining) {
    RequireRoomToTrain(model.layers, settings.rule, false, backend);
  } else {
    RequireRoomToValidate(model.layers, backend);
  }
  Network network(backend, model);
  const double first_norm = WeightNorm(network);
  CtcObjective objective(network, options.targets, !options.sequence_out_file.empty());
  PathWriter paths(options, network.output_dim());
  std::optional<Optimizer> optimizer;
  if (pass == Pass::kTraining) {
    optimizer.emplace(network, settings.rule, OptimizerState{{}, model.accumulators});
  }
  std::optional<JobAverager> averager;
  if (jobs != nullptr) averager.emplace(*jobs, network, pass, options.utts_per_avg);
  StreamBatcher batcher(
      {options.targets, options.num_sequence, options.frame_limit, EpochSeed(options.seed, model)},
      network, feats_rspecifier, labels_rspecifier);
  BatchQueue queue([&](int64_t, int) { return batcher.Next(); });

  Tally tally;
  EpochStats total;
  EpochStats recent;
  TimeSpent time;
  const Stopwatch epoch_watch;
  Stopwatch watch;
  while (const std::optional<Batch> batch = queue.Pop()) {
    time.waiting += watch.Lap();
    const BatchResult result = objective.Run(pass, *batch, time, queue.Peek());
    if (!std::isfinite(result.gradient_norm)) {
      throw Error("training diverged: the gradient overflows; lower --learn-rate");
    }
    // An overflow may be the weights' fault, and not the utterance's.
    if (optimizer && result.skips.size() > batch->skips.size()) {
      CheckForDivergence(network, first_norm, total.utterances);
    }
    watch.Lap();
    if (optimizer && result.stats.utterances > 0) {
      optimizer->Update(settings, !(adaptive && options.eesen_arithmetic));
    }
    time.update += watch.Lap();

    for (const Skip& skip : result.skips) tally.Skip(skip.key, skip.reason);
    tally.Done(result.stats.utterances);
    for (const Hypothesis& hypothesis : result.hypotheses) paths.Write(hypothesis);
    total += result.stats;
    recent += result.stats;
    if (recent.utterances >= options.report_step) {
      LogProgress(options, total, std::exchange(recent, {}));
    }
    if (averager) averager->AfterBatch(total);
    watch.Lap();
  }
  const EpochStats all_jobs = averager ? averager->Finish(total) : total;
  if (all_jobs.utterances == 0) tally.RequireSome();
  if (total.utterances == 0) LogWarning("this job had no usable utterance, but others did");
  if (optimizer) {
    CheckForDivergence(network, first_norm, total.utterances);
    model.parameters = network.ToModel().parameters;
    if (adaptive) {
      model.accumulators = optimizer->State().squares;
      for (LayerSpec& layer : model.layers) layer.has_accumulators = layer.is_trainable();
    }
  }
  paths.Close();
  tally.Report();
  LogInfo("{:.0f} frames/s on {}: {}", total.frames / epoch_watch.Elapsed(), backend.Description(),
          time.Summary(options.targets == Targets::kSequence ? "CTC" : "cross-entropy"));
  return {total, all_jobs};
}

}  // namespace hearken
