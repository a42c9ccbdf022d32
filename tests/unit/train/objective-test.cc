#include <algorithm>
#include <cmath>

#include "model/lstm/nnet-file.h"
#include "model/lstm/prototype.h"
#include "support/backends.h"
#include "support/test-support.h"
#include "train/ctc-objective.h"
#include "train/eesen/single-epoch.h"

namespace hearken {
namespace {

constexpr DropoutSpec kBothDropouts{.forward = 0.3F,
                                    .forward_step = true,
                                    .recurrent_sequence = true,
                                    .no_memory_loss = true,
                                    .recurrent = 0.2F};

Nnet MixedModel(DropoutSpec dropout = kBothDropouts) {
  Nnet model;
  AppendLayer({{LayerType::kAffine, 3, 5}, 0.8F}, 1, model);
  AppendLayer({{LayerType::kTanh, 5, 5}}, 1, model);
  AppendLayer(
      {{.type = LayerType::kBiLstm, .input_dim = 5, .output_dim = 12, .dropout = dropout}, 0.8F}, 1,
      model);
  AppendLayer({{LayerType::kSigmoid, 12, 12}}, 1, model);
  AppendLayer({{LayerType::kAffine, 12, 4}, 0.8F}, 1, model);
  AppendLayer({{LayerType::kSoftmax, 4, 4}}, 1, model);
  return model;
}

std::vector<Example> Examples() {
  return {{"a", RandomMatrix(5, 3, 1), {1, 2}, 11},
          {"b", RandomMatrix(9, 3, 2), {3, 3, 1}, 12},
          {"c", RandomMatrix(2, 3, 3), {}, 13}};
}

struct Outcome {
  BatchResult result;
  Matrix gradient;
};

Outcome RunBatch(Backend& backend, const Nnet& model, std::span<const Example> examples,
                 int64_t max_frames = 1000, Pass pass = Pass::kTraining,
                 Targets targets = Targets::kSequence) {
  Network network(backend, model);
  Batch batch;
  batch.AddParts(examples, max_frames);
  TimeSpent time;
  BatchResult result = CtcObjective(network, targets).Run(pass, batch, time);
  return {std::move(result), Download(backend, network.gradient())};
}

using Objective = BackendTest;
RUN_ON_EVERY_BACKEND(Objective);

TEST_P(Objective, GradientMatchesFiniteDifferencesUnderDropout) {
  DropoutSpec twiddled = kBothDropouts;
  std::swap(twiddled.rnn_drop, twiddled.no_memory_loss);
  twiddled.twiddle = true;
  for (const DropoutSpec& dropout : {kBothDropouts, twiddled}) {
    Nnet model = MixedModel(dropout);
    const Matrix gradient = RunBatch(backend(), model, Examples()).gradient;
    for (size_t i = 0; i < model.parameters.size(); i += 37) {
      const float weight = model.parameters[i];
      double slope = 0;
      for (const float step : {0.02F, -0.02F}) {
        model.parameters[i] = weight + step;
        slope += RunBatch(backend(), model, Examples()).result.stats.loss / (2 * step);
      }
      model.parameters[i] = weight;
      EXPECT_NEAR(gradient.data()[i], slope, 1e-3) << i;
    }
  }
}

TEST_P(Objective, NeitherOrderNorSplittingChangesTheGradient) {
  std::vector<Example> examples = Examples();
  const Outcome whole = RunBatch(backend(), MixedModel(), examples);
  std::ranges::reverse(examples);
  for (const int max_frames : {1, 11}) {
    const Outcome split = RunBatch(backend(), MixedModel(), examples, max_frames);
    EXPECT_TRUE(MatricesNear(split.gradient, whole.gradient, 2e-6));
    EXPECT_NEAR(split.result.stats.loss, whole.result.stats.loss, 1e-5);
  }
}

TEST_P(Objective, ALabelForEachFrameGivesCrossEntropy) {
  // The identity, so that the features are the logits.
  Nnet model{{{LayerType::kAffine, 3, 3}, {LayerType::kSoftmax, 3, 3}}, std::vector<float>(12), {}};
  for (int k = 0; k < 3; ++k) model.parameters[4 * k] = 1;
  const std::vector<Example> examples{{"a", RandomMatrix(2, 3, 1, 3), {2, 0}},
                                      {"b", RandomMatrix(5, 3, 2, 3), {0, 1, 1, 0, 2}}};
  EpochStats expected;
  Matrix gradient(1, 12);
  for (const Example& example : examples) {
    for (int frame = 0; frame < example.feats.rows(); ++frame) {
      const std::span<const float> x = example.feats.Row(frame);
      const int label = example.labels[frame];
      const float sum = std::exp(x[0]) + std::exp(x[1]) + std::exp(x[2]);
      expected.loss += std::log(sum) - x[label];
      expected.errors += x[label] < std::ranges::max(x);
      for (int k = 0; k < 3; ++k) {
        const float slope = std::exp(x[k]) / sum - (k == label ? 1.0F : 0.0F);
        for (int input = 0; input < 3; ++input) gradient(0, 3 * k + input) += slope * x[input];
        gradient(0, 9 + k) += slope;
      }
    }
  }
  const Outcome outcome =
      RunBatch(backend(), model, examples, 1000, Pass::kTraining, Targets::kEachFrame);
  EXPECT_NEAR(outcome.result.stats.loss, expected.loss, 1e-4);
  EXPECT_EQ(outcome.result.stats.errors, expected.errors);
  EXPECT_TRUE(MatricesNear(outcome.gradient, gradient, 1e-5));
}

TEST_P(Objective, DropoutFollowsTheSeedAndOnlyInTraining) {
  std::vector<Example> other = Examples();
  other[1].seed = 99;
  const auto loss = [&](const Nnet& model, std::span<const Example> examples, Pass pass) {
    return RunBatch(backend(), model, examples, 1000, pass).result.stats.loss;
  };
  EXPECT_NE(loss(MixedModel(), other, Pass::kTraining),
            loss(MixedModel(), Examples(), Pass::kTraining));
  EXPECT_NEAR(loss(MixedModel(), other, Pass::kInference),
              loss(MixedModel({}), other, Pass::kTraining), 1e-5);
}

TEST_P(Objective, ANanUtteranceIsNamedAndLeavesNoTrace) {
  std::vector<Example> examples = Examples();
  examples.insert(examples.begin() + 1, {"bad", RandomMatrix(7, 3, 4), {1}, 14});
  examples[1].feats(3, 1) = NAN;
  const Outcome outcome = RunBatch(backend(), MixedModel(), examples);
  ASSERT_EQ(outcome.result.skips.size(), 1U);
  EXPECT_EQ(outcome.result.skips[0].key, "bad");
  EXPECT_EQ(outcome.result.stats.utterances, 3);
  EXPECT_EQ(outcome.gradient, RunBatch(backend(), MixedModel(), Examples()).gradient);
}

TEST_P(Objective, AnOverflowingGradientIsNamedAndLeavesNoTrace) {
  // The first input has no weights, so it can be huge and leave the loss finite.
  Nnet model = MixedModel();
  for (int row = 0; row < 5; ++row) model.parameters[3 * row] = 0;
  std::vector<Example> examples = Examples();
  examples.push_back({"huge", RandomMatrix(7, 3, 4), {1}, 14});
  examples.back().feats(3, 0) = 1e30F;
  const Outcome outcome = RunBatch(backend(), model, examples);
  ASSERT_EQ(outcome.result.skips.size(), 1U);
  EXPECT_EQ(outcome.result.skips[0].key, "huge");
  EXPECT_TRUE(
      MatricesNear(outcome.gradient, RunBatch(backend(), model, Examples()).gradient, 2e-6));
}

std::vector<Example> ManyExamples() {
  std::vector<Example> examples;
  examples.reserve(8);
  for (int i = 0; i < 8; ++i) {
    examples.push_back({fmt::format("u{}", i), RandomMatrix(20 + i, 3, i), {1, 2}, 100U + i});
  }
  return examples;
}

// One network that is run again and again while its memory changes.
class MemoryTrial {
 public:
  explicit MemoryTrial(Backend& backend) : network_(backend, MixedModel()) {
    batch_.AddParts(ManyExamples(), 1000);
  }

  Matrix Run() {
    TimeSpent time;
    network_.backend().Fill(network_.gradient(), 0);
    EXPECT_EQ(objective_.Run(Pass::kTraining, batch_, time, &batch_).stats.utterances, 8);
    return Download(network_.backend(), network_.gradient());
  }

  // With the parameters and their gradient.
  size_t Bytes(const std::vector<int>& lengths) const {
    const BatchLayout layout(lengths);
    Ragged<int32_t> labels;
    for (int i = 0; i < layout.size(); ++i) labels.Append(std::vector{1, 2});
    return 2 * sizeof(float) * network_.parameters().cols() +
           network_.BatchBytes(Pass::kTraining, layout) +
           network_.backend().CtcScratchBytes(layout, labels);
  }

  void RunOneUtterance() {
    Batch batch;
    batch.AddParts(std::span<const Example>(ManyExamples()).first(1), 1000);
    TimeSpent time;
    objective_.Run(Pass::kTraining, batch, time);
  }

 private:
  Network network_;
  CtcObjective objective_{network_};
  Batch batch_;
};

int CountSplitMessages(const std::function<void()>& action) {
  testing::internal::CaptureStderr();
  action();
  const std::string log = testing::internal::GetCapturedStderr();
  int count = 0;
  for (size_t at = 0; (at = log.find("splitting", at)) != std::string::npos; ++at) ++count;
  return count;
}

TEST_P(Objective, TheWorkedOutNeedIsEnough) {
  const Matrix expected = RunBatch(backend(), MixedModel(), ManyExamples()).gradient;
  MemoryTrial trial(backend());
  backend().LimitMemory(trial.Bytes({27, 26, 25, 24, 23, 22, 21, 20}));
  // The second run takes the frames that the first uploaded ahead.
  EXPECT_EQ(CountSplitMessages([&] {
              EXPECT_EQ(trial.Run(), expected);
              EXPECT_EQ(trial.Run(), expected);
            }),
            0);
}

TEST_P(Objective, ABatchOverTheCapIsSplitAndSaysSoOnce) {
  const Matrix expected = RunBatch(backend(), MixedModel(), ManyExamples()).gradient;
  MemoryTrial trial(backend());
  backend().LimitMemory(trial.Bytes({27, 26}));
  EXPECT_EQ(CountSplitMessages([&] {
              EXPECT_TRUE(MatricesNear(trial.Run(), expected, 1e-5));
              EXPECT_TRUE(MatricesNear(trial.Run(), expected, 1e-5));
            }),
            1);
}

TEST_P(Objective, RecoversWhenMemoryVanishesMidRun) {
  const Matrix expected = RunBatch(backend(), MixedModel(), ManyExamples()).gradient;
  MemoryTrial trial(backend());
  backend().LimitMemory(trial.Bytes({27, 26, 25, 24, 23, 22, 21, 20}));
  trial.RunOneUtterance();
  // Something else takes all but the memory of one utterance.
  DeviceBuffer other(backend());
  other.Resize(1,
               (trial.Bytes({27, 26, 25, 24, 23, 22, 21, 20}) - trial.Bytes({27})) / sizeof(float));
  EXPECT_TRUE(MatricesNear(trial.Run(), expected, 1e-5));
}

TEST_P(Objective, NamesAnUtteranceThatCannotFit) {
  MemoryTrial trial(backend());
  backend().LimitMemory(trial.Bytes({26}));
  EXPECT_TRUE(FailsWith([&] { trial.Run(); },
                        {"utterance u7", "27 frames", "needs", "is free", "--max-memory"}));
}

TEST_P(Objective, NeedsAClosingSoftmax) {
  Nnet model = MixedModel();
  model.layers.pop_back();
  EXPECT_TRUE(FailsWith([&] { RunBatch(backend(), model, Examples()); }, {"layer 5", "<Softmax>"}));
}

TEST_P(Objective, ReproducesEesensUpdates) {
  REQUIRE_REFERENCE_DATA();
  const std::string golden = ReferencePath("eesen/golden/");
  const auto check = [&](const std::string& from, const std::string& to, int batch, float momentum,
                         const char* algorithm) {
    SingleEpochOptions options;
    options.learn_rate = 0.01F;
    options.num_sequence = batch;
    options.momentum = momentum;
    options.opt_algorithm = algorithm;
    options.eesen_arithmetic = true;  // The mixed model has a <LearnRateCoef>.
    auto model = ReadObject<Nnet>(golden + "models/" + from + ".nnet");
    RunSingleEpoch(options, backend(), "ark:" + golden + "feats/input.ark",
                   "ark:" + golden + "train/labels.txt", model);
    const auto expected = ReadObject<Nnet>(golden + "train/" + from + to + ".nnet");
    const auto row = [](const std::vector<float>& values) {
      return ConstMatrixView(values.data(), 1, static_cast<int>(values.size()));
    };
    EXPECT_EQ(model.layers, expected.layers);
    EXPECT_TRUE(MatricesNear(row(model.parameters), row(expected.parameters), 1e-4)) << from << to;
    EXPECT_TRUE(MatricesNear(row(model.accumulators), row(expected.accumulators), 2e-3)) << to;
  };
  check("bilstm", ".step1", 3, 0, "SGD");
  check("lstm", ".step1", 3, 0, "SGD");
  check("mixed", ".momentum", 1, 0.9F, "SGD");
  check("mixed", ".adagrad", 2, 0.9F, "Adagrad");
  check("mixed", ".rmsprop", 2, 0.9F, "RMSProp");
}

TEST(GreedyPath, MergesRepeatsAndDropsBlanks) {
  const std::vector<int32_t> best{0, 2, 2, 0, 2, 1};
  const std::vector<GreedyToken> path = GreedyPath(BatchLayout({6}), best, 0);
  ASSERT_EQ(path.size(), 3U);
  EXPECT_EQ(std::pair(path[0].label, path[0].frame), std::pair(2, 1));
  EXPECT_EQ(std::pair(path[1].label, path[1].frame), std::pair(2, 4));
  EXPECT_EQ(std::pair(path[2].label, path[2].frame), std::pair(1, 5));
}

}  // namespace
}  // namespace hearken
