#include "feat/pitch/pitch.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "feat/pitch/nccf.h"
#include "feat/pitch/pitch-features.h"
#include "feat/pitch/smooth-path.h"
#include "support/test-support.h"

namespace hearken {
namespace {

TEST(SmoothPath, CostsAsLittleAsAFullSearch) {
  for (const float penalty : {0.0F, 1e-4F, 0.02F, 5.0F}) {
    for (const int states : {1, 2, 37}) {
      const Matrix costs = RandomMatrix(25, states, states);
      SmoothPath search(states, penalty);
      std::vector<double> totals(states);
      for (int frame = 0; frame < costs.rows(); ++frame) {
        search.Advance(costs.Row(frame));
        const std::vector<double> before = totals;
        for (int to = 0; to < states; ++to) {
          for (int from = 0; from < states; ++from) {
            totals[to] = std::min(totals[to], before[from] + penalty * std::pow(to - from, 2));
          }
          totals[to] += costs(frame, to);
        }
      }
      const std::vector<int> path = search.Trace(0);
      double total = 0;
      for (int frame = 0; frame < costs.rows(); ++frame) {
        total += costs(frame, path[frame]) +
                 penalty * std::pow(path[frame] - path[std::max(frame - 1, 0)], 2);
      }
      EXPECT_NEAR(total, *std::min_element(totals.begin(), totals.end()), 1e-5)
          << penalty << ", " << states;
    }
  }
}

TEST(SmoothPath, DecidedFramesNeverChange) {
  const Matrix costs = RandomMatrix(60, 20, 1);
  SmoothPath search(20, 0.05F);
  std::vector<int> decided;
  for (int frame = 0; frame < costs.rows(); ++frame) {
    search.Advance(costs.Row(frame));
    const std::vector<int> path = search.Trace(0);
    ASSERT_TRUE(std::equal(decided.begin(), decided.end(), path.begin()));
    decided.assign(path.begin(), path.end() - std::min(frame + 1, 1 + search.NumUndecided(100)));
  }
  EXPECT_GT(decided.size(), 30);
}

TEST(Nccf, MatchesTheDefinition) {
  constexpr int kFrames = 19;
  constexpr int kWindow = 30;
  constexpr int kFirstLag = 3;
  constexpr int kLags = 21;
  const Matrix frames = RandomMatrix(kFrames, kWindow + kFirstLag + kLags - 1, 1);
  const Matrix ballast(kFrames, 1, std::vector<float>(kFrames, 50));
  const std::vector<Taps> interpolation{{.first = 19, .weights = {0.25, 0.75}}};
  Matrix plain(kFrames, kLags);
  Matrix ballasted(kFrames, 1);
  Matrix energy_product(kFrames, 1);
  for (int row = 0; row < kFrames; ++row) {
    double mean = 0;
    for (int i = 0; i < kWindow; ++i) mean += frames(row, i) / kWindow;
    const auto dot = [&](int a, int b) {
      double sum = 0;
      for (int i = 0; i < kWindow; ++i)
        sum += (frames(row, a + i) - mean) * (frames(row, b + i) - mean);
      return sum;
    };
    for (int col = 0; col < kLags; ++col) {
      const int lag = kFirstLag + col;
      const double energies = dot(0, 0) * dot(lag, lag);
      plain(row, col) = dot(0, lag) / std::sqrt(energies);
      energy_product(row, 0) += energies / kLags;
      if (col >= 19)
        ballasted(row, 0) += (col == 19 ? 0.25 : 0.75) * dot(0, lag) / std::sqrt(energies + 50);
    }
  }
  ForEachSimdTarget([&] {
    Matrix out(kFrames, kLags + 2);
    const NccfArgs args{frames,
                        ballast,
                        kWindow,
                        kFirstLag,
                        interpolation,
                        out.View().Cols(0, kLags),
                        out.View().Cols(kLags, 1),
                        out.View().Cols(kLags + 1, 1)};
    ComputeNccf(args);
    EXPECT_TRUE(MatricesNear(args.plain, plain, 1e-5));
    EXPECT_TRUE(MatricesNear(args.ballasted, ballasted, 1e-5));
    EXPECT_TRUE(MatricesNear(args.energy_product, energy_product, 1e-5));
  });
}

// One second of three harmonics that glide from 100 Hz to 200 Hz, with a silent gap.
std::vector<float> Glide(int rate) {
  std::vector<float> samples(rate);
  for (int i = 0; i < rate; ++i) {
    const double time = static_cast<double>(i) / rate;
    if (time > 0.45 && time < 0.55) continue;
    const double phase = 2 * std::numbers::pi * (100 * time + 50 * time * time);
    samples[i] = 3000 * (std::sin(phase) + std::sin(2 * phase) + std::sin(3 * phase));
  }
  return samples;
}

TEST(PitchTracker, FollowsAGlideAndBridgesASilence) {
  for (const int rate : {8000, 16000, 44100}) {
    ForEachSimdTarget([&] {
      const Matrix pitch =
          PitchTracker({.sample_frequency = static_cast<float>(rate)}).Compute(Glide(rate));
      ASSERT_EQ(pitch.rows(), 98);
      for (int frame = 0; frame < 96; ++frame) {
        const bool near_gap = frame > 40 && frame < 57;
        EXPECT_NEAR(pitch(frame, 1) / (101.5 + frame), 1, near_gap ? 0.05 : 0.015) << frame;
        EXPECT_TRUE(near_gap || pitch(frame, 0) > 0.95) << frame;
      }
      EXPECT_EQ(pitch(48, 0), 0);
    });
  }
}

TEST(PitchTracker, ALongEnoughWaitGivesTheOfflinePitch) {
  PitchOptions options{.frames_per_chunk = 5, .nccf_ballast_online = true};
  const Matrix offline = PitchTracker(options).Compute(Glide(16000));
  options.simulate_first_pass_online = true;
  EXPECT_FALSE(MatricesNear(PitchTracker(options).Compute(Glide(16000)), offline, 0.01));
  options.max_frames_latency = 100;
  EXPECT_TRUE(MatricesNear(PitchTracker(options).Compute(Glide(16000)), offline, 0.01));
}

TEST(PitchTracker, RefusesOptionsThatMakeNoSense) {
  for (const std::string setting :
       {"--sample-frequency=0", "--resample-frequency=inf", "--frame-shift=0.1", "--frame-length=0",
        "--lowpass-cutoff=2001", "--min-f0=0", "--min-f0=500", "--max-f0=3000",
        "--delta-pitch=2e-5", "--penalty-factor=-1", "--nccf-ballast=-1",
        "--upsample-filter-width=50", "--frames-per-chunk=-1", "--recompute-frame=-1",
        "--simulate-first-pass-online"}) {
    PitchOptions options;
    Options parser;
    options.Register(parser);
    parser.Set(setting);
    EXPECT_TRUE(FailsWith([&] { PitchTracker{options}; }, {setting.substr(0, setting.find('='))}));
  }
}

TEST(PitchFeatures, UnvoicedFramesBarelyMoveTheMean) {
  const Matrix raw(3, 2, {1, 100, 0, 200, 1, 100});
  const PitchFeatureOptions options{.add_raw_log_pitch = true, .delta_noise = 0, .delta_window = 1};
  const float ln2 = std::numbers::ln2_v<float>;
  const float voiced = 2 * (std::pow(1e-4F, 0.15F) - 1);
  const float low = std::log(100.0F);
  const Matrix expected(
      3, 4, {voiced, 0, 5 * ln2, low, 0, 2 * ln2, 0, low + ln2, voiced, 0, -5 * ln2, low});
  EXPECT_TRUE(MatricesNear(MakePitchFeatures(raw, options, 0), expected, 1e-3));
}

TEST(PitchFeatures, NoiseHasTheStatedSpread) {
  const Matrix feats = MakePitchFeatures(Matrix(10000, 2, std::vector<float>(20000, 1)), {}, 1);
  double squares = 0;
  for (int row = 0; row < feats.rows(); ++row) squares += feats(row, 2) * feats(row, 2);
  EXPECT_NEAR(std::sqrt(squares / feats.rows()), 10 * 0.005, 0.001);
}

TEST(PitchFeatures, RefuseWhatNoTrackerWrote) {
  EXPECT_TRUE(FailsWith([] { MakePitchFeatures(Matrix(1, 3), {}, 0); }, {"3 columns"}));
  EXPECT_TRUE(FailsWith([] { MakePitchFeatures(Matrix(1, 2), {}, 0); }, {"frame 0", "0 Hz"}));
}

}  // namespace
}  // namespace hearken
