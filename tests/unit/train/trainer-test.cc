#include "train/trainer.h"

#include <atomic>
#include <numeric>

#include "feat/transform/deltas.h"
#include "feat/transform/frames.h"
#include "io/files.h"
#include "model/lstm/nnet-file.h"
#include "support/backends.h"
#include "support/test-support.h"
#include "train/batch-feed.h"
#include "train/checkpoint.h"
#include "train/feature-source.h"

namespace hearken {
namespace {

// A corpus in which each of three units lights up its own feature for a few frames.
class ToyCorpus {
 public:
  explicit ToyCorpus(int valid = 6) {
    TableWriter<std::vector<int32_t>> labels("ark,t:" + dir_.Path("labels"));
    for (const auto& [set, count] : {std::pair("train", 22), std::pair("valid", valid)}) {
      const std::string data = dir_.Path(set);
      MakeDirectories(data);
      TableWriter<Matrix> feats(fmt::format("ark,scp:{0}/feats.ark,{0}/feats.scp", data));
      for (int i = 0; i < count; ++i) {
        const std::string key = fmt::format("{}{:02}", set, i);
        Random random(DeriveSeed(0, key));
        std::vector<int32_t> units(1 + random.Below(3));
        Matrix frames = RandomMatrix(6 * static_cast<int>(units.size()), 3, i, 0.1F);
        for (size_t n = 0; n < units.size(); ++n) {
          units[n] = 1 + random.Below(3);
          for (int t = 1; t < 5; ++t) frames(6 * n + t, units[n] - 1) += 1;
        }
        feats.Write(key, frames);
        labels.Write(key, units);
      }
      feats.Close();
    }
    labels.Close();
    dir_.Write("units", "a 1\nb 2\nc 3\n");
  }

  static TrainerOptions Options(int epochs = 3) {
    TrainerOptions options;
    options.layers = 1;
    options.cells = 8;
    options.epochs = epochs;
    options.batch_size = 4;
    options.learn_rate = 0.05F;
    options.cell_dropout = 0.1F;
    options.input = {
        .normalize = Normalization::kGlobal, .delta_order = 1, .stack = 2, .subsample = 2};
    return options;
  }

  TrainerPaths Paths(const std::string& name) const {
    return {dir_.Path("train"), dir_.Path("valid"), dir_.Path("units"),
            "ark:" + dir_.Path("labels"), dir_.Path(name)};
  }

  // Returns the bytes of the final model.
  std::string TrainFully(Backend& backend, const TrainerOptions& options, const std::string& name) {
    EXPECT_TRUE(Train(options, Paths(name), backend, [] { return false; }));
    return dir_.Read(name + "/final.nnet");
  }

  Corpus ReadTrain() const {
    const std::string data = dir_.Path("train");
    return ReadFeatureCorpus(data, LabelTable("ark:" + dir_.Path("labels"), 4));
  }

  const TempDir& dir() const { return dir_; }

 private:
  TempDir dir_;
};

using Training = BackendTest;
RUN_ON_EVERY_BACKEND(Training);

TEST_P(Training, LearnsTheToyCorpus) {
  ToyCorpus corpus;
  corpus.TrainFully(backend(), ToyCorpus::Options(12), "exp");
  const Checkpoint state = Checkpoint::Read(corpus.dir().Path("exp/checkpoint"));
  EXPECT_EQ(state.best_validation.errors, 0);
  EXPECT_EQ(state.best_validation.utterances, 6);
}

TEST_P(Training, StoppingAfterEveryBatchChangesNoByte) {
  ToyCorpus corpus;
  const TrainerOptions options = ToyCorpus::Options(2);
  int stops = 0;
  while (!Train(options, corpus.Paths("broken"), backend(), [] { return true; })) ++stops;
  EXPECT_EQ(stops, 12);
  EXPECT_EQ(corpus.dir().Read("broken/final.nnet"), corpus.TrainFully(backend(), options, "whole"));
  EXPECT_EQ(corpus.dir().Read("broken/checkpoint"), corpus.dir().Read("whole/checkpoint"));
}

TEST_P(Training, MuonLearnsAndResumesToTheSameBytes) {
  ToyCorpus corpus;
  TrainerOptions options = ToyCorpus::Options(8);
  options.optimizer = OptimizerKind::kMuon;
  const std::string whole = corpus.TrainFully(backend(), options, "whole");
  EXPECT_EQ(Checkpoint::Read(corpus.dir().Path("whole/checkpoint")).best_validation.errors, 0);
  int asked = 0;
  EXPECT_FALSE(Train(options, corpus.Paths("broken"), backend(), [&] { return ++asked > 9; }));
  EXPECT_EQ(corpus.TrainFully(backend(), options, "broken"), whole);
}

TEST(Trainer, StopsInTheMiddleOfValidation) {
  ToyCorpus corpus(60);
  const auto backend = OpenTestBackend("threads");
  const TrainerOptions options = ToyCorpus::Options(1);
  int asked = 0;
  EXPECT_FALSE(Train(options, corpus.Paths("broken"), *backend, [&] { return ++asked > 6; }));
  const Checkpoint state = Checkpoint::Read(corpus.dir().Path("broken/checkpoint"));
  EXPECT_EQ(state.step, 6);
  EXPECT_EQ(state.best_epoch, 0);
  corpus.TrainFully(*backend, options, "broken");
  corpus.TrainFully(*backend, options, "whole");
  EXPECT_EQ(corpus.dir().Read("broken/checkpoint"), corpus.dir().Read("whole/checkpoint"));
}

TEST(Trainer, SeedsDifferAndSubBatchesDoNot) {
  ToyCorpus corpus;
  const auto backend = OpenTestBackend("threads");
  TrainerOptions options = ToyCorpus::Options(1);
  const std::string first = corpus.TrainFully(*backend, options, "first");
  options.max_frames = 8;
  corpus.TrainFully(*backend, options, "split");
  const auto whole = ReadObject<Nnet>(corpus.dir().Path("first/final.nnet"));
  const auto split = ReadObject<Nnet>(corpus.dir().Path("split/final.nnet"));
  for (size_t i = 0; i < whole.parameters.size(); ++i) {
    ASSERT_NEAR(split.parameters[i], whole.parameters[i], 2e-4);
  }
  options.seed = 2;
  EXPECT_NE(corpus.TrainFully(*backend, options, "second"), first);
}

TEST(Trainer, TwoViewsStayTogetherInABatchThatIsSplit) {
  ToyCorpus corpus;
  const auto backend = OpenTestBackend("threads");
  TrainerOptions options = ToyCorpus::Options(1);
  options.augment.consistency = 1;
  const std::string first = corpus.TrainFully(*backend, options, "first");
  EXPECT_EQ(Checkpoint::Read(corpus.dir().Path("first/checkpoint")).best_validation.utterances, 6);
  options.max_frames = 8;
  corpus.TrainFully(*backend, options, "split");
  const auto whole = ReadObject<Nnet>(corpus.dir().Path("first/final.nnet"));
  const auto split = ReadObject<Nnet>(corpus.dir().Path("split/final.nnet"));
  for (size_t i = 0; i < whole.parameters.size(); ++i)
    ASSERT_NEAR(split.parameters[i], whole.parameters[i], 2e-4);
  options = ToyCorpus::Options(1);
  options.augment.consistency = 0.1F;
  EXPECT_NE(corpus.TrainFully(*backend, options, "weaker"), first);
}

TEST(Trainer, RefusesACheckpointFromOtherSettingsOrData) {
  ToyCorpus corpus;
  const auto backend = OpenTestBackend("threads");
  corpus.TrainFully(*backend, ToyCorpus::Options(1), "exp");
  EXPECT_TRUE(FailsWith([&] { corpus.TrainFully(*backend, ToyCorpus::Options(2), "exp"); },
                        {"checkpoint", "--epochs=1", "--epochs=2"}));
  corpus.dir().Write("labels", "train00 2 2 2\nvalid00 1\n");
  EXPECT_TRUE(FailsWith([&] { corpus.TrainFully(*backend, ToyCorpus::Options(1), "exp"); },
                        {"checkpoint", "other utterances"}));
  EXPECT_TRUE(FileExists(corpus.dir().Path("exp/final.nnet")));
}

TEST(Trainer, StartsFromAGivenModel) {
  ToyCorpus corpus;
  const auto backend = OpenTestBackend("threads");
  corpus.TrainFully(*backend, ToyCorpus::Options(3), "first");
  TrainerOptions options = ToyCorpus::Options(1);
  options.init_model = corpus.dir().Path("first/final.nnet");
  options.learn_rate = 1e-9F;
  corpus.TrainFully(*backend, options, "second");
  EXPECT_NEAR(Checkpoint::Read(corpus.dir().Path("second/checkpoint")).best_validation.loss,
              Checkpoint::Read(corpus.dir().Path("first/checkpoint")).best_validation.loss, 1e-3);
  options.input.stack = 1;
  EXPECT_TRUE(
      FailsWith([&] { corpus.TrainFully(*backend, options, "third"); }, {"12 inputs", "6"}));
}

TEST(FeatureSource, AnExampleDependsOnlyOnTheSeedAndKey) {
  const ToyCorpus toy;
  const Corpus corpus = toy.ReadTrain();
  AugmentOptions augment;
  augment.freq_masks = augment.freq_mask_width = 1;
  FeatureSource source(corpus, {{.normalize = Normalization::kUtterance}, {}}, 3, augment);
  const auto last_of = [&](std::vector<int> utterances, uint64_t seed) {
    return source.MakeBatch(utterances, seed, 1000).parts.at(0).Unpack().back();
  };
  const Example alone = last_of({5}, 1);
  EXPECT_EQ(last_of({9, 2, 5}, 1).feats, alone.feats);
  EXPECT_EQ(last_of({9, 2, 5}, 1).seed, alone.seed);
  EXPECT_NE(last_of({5}, 2).feats, alone.feats);
  EXPECT_NE(last_of({5}, 2).seed, alone.seed);
}

TEST(FeatureSource, KnowsAnExamplesLengthWithoutReadingIt) {
  const ToyCorpus toy;
  Corpus corpus = toy.ReadTrain();
  ScanFeatures(corpus, {""});
  AugmentOptions augment;
  augment.tempo = 0.5F;
  const NetInputOptions input{.normalize = Normalization::kUtterance, .stack = 1, .subsample = 1};
  FeatureSource source(corpus, {input, {}}, 3, augment);
  for (int utterance = 0; utterance < corpus.size(); ++utterance) {
    const Batch batch = source.MakeBatch({&utterance, 1}, 7, 1000);
    EXPECT_NEAR(source.ExpectedLength(utterance, 7), batch.parts.at(0).packed.layout.rows(), 0.51);
  }
}

TEST(Corpus, OrderOfTwoKeysDoesNotDependOnTheOthers) {
  const Corpus all = ToyCorpus().ReadTrain();
  std::vector<int> expected = all.ShuffledOrder(7);
  EXPECT_NE(all.ShuffledOrder(8), expected);
  Corpus some;
  for (int i = 0; i < 10; ++i) some.Add(all.Key(i), {});
  std::erase_if(expected, [](int index) { return index >= 10; });
  EXPECT_EQ(some.ShuffledOrder(7), expected);
}

TEST(Corpus, CountsLabelsAsEesenDoes) {
  Corpus corpus;
  corpus.Add("a", std::vector{1, 1});
  corpus.Add("b", std::vector{3});
  EXPECT_EQ(corpus.LabelCounts(5), (std::vector<float>{5, 2, 1, 1, 1}));
}

TEST(NetInput, EqualsTheToolsPipeline) {
  const Matrix feats = RandomMatrix(11, 4, 1);
  for (int offset = 0; offset < 3; ++offset) {
    EXPECT_EQ(MakeNetInput(feats, {}, offset),
              SubsampleFrames(SpliceFrames(AddDeltas(feats, {}), 0, 2), 3, offset));
  }
}

TEST(Augment, TempoRepeatsOrDropsFrames) {
  const Matrix feats(4, 1, {0, 1, 2, 3});
  EXPECT_EQ(ChangeTempo(feats, 1), feats);
  EXPECT_EQ(ChangeTempo(feats, 2), Matrix(2, 1, {1, 3}));
  EXPECT_EQ(ChangeTempo(feats, 0.5), Matrix(8, 1, {0, 0, 1, 1, 2, 2, 3, 3}));
}

TEST(Augment, MasksCoverTheExpectedShare) {
  const Matrix ones(200, 20, std::vector<float>(4000, 1));
  const auto masked_share = [&](const AugmentOptions& options) {
    double kept = 0;
    Random random(1);
    for (int trial = 0; trial < 200; ++trial) {
      const Matrix result = Augment(ones, options, random);
      kept += std::accumulate(result.values().begin(), result.values().end(), 0.0) / result.size();
    }
    return 1 - kept / 200;
  };
  EXPECT_EQ(masked_share({}), 0);
  EXPECT_NEAR(masked_share({.freq_masks = 1, .freq_mask_width = 8}), 0.2, 0.03);
  EXPECT_NEAR(masked_share({.time_masks = 1, .time_mask_width = 10}), 0.05, 0.01);
}

TEST(TrainerOptions, RateRisesHoldsAndFalls) {
  TrainerOptions options;
  options.epochs = 10;
  options.learn_rate = 1;
  options.decay_fraction = 0.5F;
  EXPECT_FLOAT_EQ(options.RateAt(0, 10), 0.1F);
  EXPECT_FLOAT_EQ(options.RateAt(9, 10), 1);
  EXPECT_FLOAT_EQ(options.RateAt(49, 10), 1);
  EXPECT_FLOAT_EQ(options.RateAt(74, 10), 0.505F);
  EXPECT_FLOAT_EQ(options.RateAt(99, 10), 0.01F);
}

TEST(BatchFeed, OnlyACpuOrTheUserSplitsALongBatch) {
  const ToyCorpus corpus;
  const TrainerPaths paths = corpus.Paths("exp");
  TableWriter<Matrix> feats(fmt::format("ark,scp:{0}/feats.ark,{0}/feats.scp", paths.train_dir));
  for (int i = 0; i < 4; ++i) feats.Write(fmt::format("train{:02}", i), RandomMatrix(15000, 3, i));
  feats.Close();
  const auto count_parts = [&](bool feeds_gpu, int64_t max_frames) {
    TrainerOptions options = ToyCorpus::Options();
    options.max_frames = max_frames;
    const TrainingSetup setup(options, paths);
    return BatchFeed(setup, Pass::kTraining, feeds_gpu)
        .Start(0, 1)
        ->Pop()
        .value_or(Batch())
        .parts.size();
  };
  EXPECT_EQ(count_parts(true, 0), 1U);
  EXPECT_EQ(count_parts(false, 0), 2U);
  EXPECT_EQ(count_parts(true, 100), 4U);
}

TEST(BatchQueue, KeepsOrderStaysBoundedAndPassesOnAnError) {
  for (const int threads : {0, 1, 5}) {
    std::atomic<int> made = 0;
    BatchQueue queue(
        [&](int64_t number, int) -> std::optional<Batch> {
          ++made;
          if (number >= 50) throw Error("bad disk at {}", number);
          std::this_thread::sleep_for(std::chrono::microseconds(number * 37 % 11 * 50));
          return Batch{{}, {{std::to_string(number), ""}}};
        },
        threads);
    for (int i = 0; i < 50; ++i) {
      ASSERT_EQ(queue.Pop().value_or(Batch()).skips.at(0).key, std::to_string(i));
      ASSERT_LE(made, i + threads + 3);
    }
    EXPECT_TRUE(FailsWith([&] { queue.Pop(); }, {"bad disk at 50"}));
  }
}

}  // namespace
}  // namespace hearken
