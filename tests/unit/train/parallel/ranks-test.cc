#include <algorithm>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "support/backends.h"
#include "support/test-support.h"
#include "train/loss-watch.h"
#include "train/parallel/shared-objective.h"
#include "train/training-setup.h"

namespace hearken {
namespace {

TEST(ShareOf, DealsEachUtteranceOnceAndEvenly) {
  std::vector<int> batch(37);
  std::iota(batch.rbegin(), batch.rend(), 0);
  const auto weight = [](int utterance) { return int64_t{1} + utterance * 7 % 40; };
  for (const int ranks : {1, 2, 5, 50}) {
    std::vector<int> all;
    std::vector<int64_t> loads;
    for (int rank = 0; rank < ranks; ++rank) {
      const std::vector<int> share = ShareOf(batch, rank, ranks, weight);
      EXPECT_TRUE(std::is_sorted(share.rbegin(), share.rend()));
      all.insert(all.end(), share.begin(), share.end());
      loads.push_back(0);
      for (const int utterance : share) loads.back() += weight(utterance);
    }
    EXPECT_TRUE(std::ranges::is_permutation(all, batch));
    EXPECT_LE(std::ranges::max(loads) - std::ranges::min(loads), ranks < 50 ? 6 : 40);
  }
}

TEST(ShareOf, ASwapEvensOutWhatLongestFirstLeaves) {
  const std::vector<int> batch{3, 3, 2, 2, 2};  // Longest first gives 7 and 5.
  for (const int rank : {0, 1}) {
    const std::vector<int> share = ShareOf(batch, rank, 2, [](int length) { return length; });
    EXPECT_EQ(std::accumulate(share.begin(), share.end(), 0), 6);
  }
}

// Keeps the whole gradient as it was at each call.
struct GradientRecorder : GradientWatcher {
  explicit GradientRecorder(Network& network) : network(network) {}
  void LayerFinished(int layer) override {
    calls.emplace_back(layer, Download(network.backend(), network.gradient()));
  }
  void StartingAgain() override { calls.clear(); }

  Network& network;
  std::vector<std::pair<int, Matrix>> calls;
};

using Overlap = BackendTest;
RUN_ON_EVERY_BACKEND(Overlap);

TEST_P(Overlap, ALayerIsFinalWhenAnnouncedAndThoseBelowAreNot) {
  TrainerOptions options;
  options.layers = 2;
  options.cells = 4;
  Network network(backend(), RandomModel(options, 3, 4));
  CtcObjective objective(network);
  GradientRecorder recorder(network);
  objective.Watch(recorder);
  Batch batch;
  batch.AddParts(
      std::vector<Example>{{"a", RandomMatrix(5, 3, 1), {1, 2}}, {"b", RandomMatrix(4, 3, 2), {3}}},
      5);
  ASSERT_EQ(batch.parts.size(), 2U);
  TimeSpent time;
  objective.Run(Pass::kTraining, batch, time);

  const Matrix last = Download(backend(), network.gradient());
  const auto part = [&](int layer, ConstMatrixView row) {
    return Matrix(network.PartOf(layer, row));
  };
  ASSERT_EQ(recorder.calls.size(), 3U);
  int expected = 2;
  for (const auto& [layer, gradient] : recorder.calls) {
    EXPECT_EQ(layer, expected--);
    for (int other = 0; other < 3; ++other) {
      EXPECT_EQ(part(other, gradient) == part(other, last), other >= layer);
    }
  }
}

// The verdict on the last of `count` batches with this loss for each label.
Health Feed(LossWatch& watch, int count, double loss) {
  Health health = Health::kUnsure;
  for (int i = 0; i < count; ++i) {
    health = watch.Judge({.utterances = 4, .labels = 96, .loss = 100 * loss}, 0);
  }
  return health;
}

TEST(LossWatch, OnlyALastingRiseIsDivergence) {
  LossWatch watch;
  Feed(watch, 30, 3.3);
  EXPECT_EQ(Feed(watch, 200, 0.3), Health::kGood);
  EXPECT_EQ(Feed(watch, 7, 1e9), Health::kUnsure);
  EXPECT_EQ(Feed(watch, 1, 0.3), Health::kGood);
  EXPECT_EQ(Feed(watch, 100, 1), Health::kUnsure);
  EXPECT_EQ(Feed(watch, 8, 3.3), Health::kDiverged);
}

TEST(LossWatch, OverflowsCountOnlyOnceSomethingHasWorked) {
  LossWatch watch;
  for (int i = 0; i < 20; ++i) EXPECT_EQ(watch.Judge({}, 4), Health::kUnsure);
  Feed(watch, 1, 3);
  for (int i = 0; i < 20; ++i) EXPECT_EQ(watch.Judge({.skipped = 4}, 0), Health::kUnsure);
  for (int i = 0; i < 7; ++i) EXPECT_EQ(watch.Judge({}, 4), Health::kUnsure);
  EXPECT_EQ(watch.Judge({}, 4), Health::kDiverged);
}

}  // namespace
}  // namespace hearken
