#include "model/score-table.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/tally.h"
#include "model/encoder-runner.h"
#include "model/feature-checks.h"
#include "table/table.h"

namespace hearken {

void ScoreTable(const Encoder& encoder, Backend& backend, std::span<const float> log_priors,
                const std::string& rspecifier, const std::string& wspecifier) {
  // Enough utterances to keep the recurrence busy, and few enough frames to bound the memory.
  constexpr size_t kMostUtterances = 24;
  constexpr int64_t kMostFrames = 16000;
  constexpr int64_t kMostScores = 8'000'000;
  const int64_t most_frames = std::min(kMostFrames, kMostScores / encoder.output_dim());
  TableReader<Matrix> reader(rspecifier);
  TableWriter<Matrix> writer(wspecifier);
  EncoderRunner runner(encoder, backend);
  Tally tally;
  std::vector<std::string> keys;
  std::vector<Matrix> waiting;
  int64_t frames = 0;
  const auto flush = [&] {
    std::vector<Matrix> scores =
        runner.Run(std::vector<ConstMatrixView>(waiting.begin(), waiting.end()), keys);
    for (size_t i = 0; i < scores.size(); ++i) {
      for (int row = 0; row < scores[i].rows(); ++row) {
        const std::span<float> frame = scores[i].Row(row);
        for (size_t col = 0; col < log_priors.size(); ++col) frame[col] -= log_priors[col];
      }
      if (std::ranges::any_of(scores[i].values(), [](float x) { return std::isnan(x); })) {
        tally.Skip(keys[i], "the network's output holds NaN");
      } else {
        writer.Write(keys[i], scores[i]);
        tally.Done();
      }
    }
    keys.clear();
    waiting.clear();
    frames = 0;
  };
  for (auto& [key, feats] : reader) {
    if (const char* fault = FeatureFault(feats)) {
      tally.Skip(key, fault);
      continue;
    }
    WithContext(reader.Where(),
                [&, &input = feats] { CheckFeatureDim(input, encoder.input_dim()); });
    if (waiting.size() == kMostUtterances || frames + feats.rows() > most_frames) flush();
    frames += feats.rows();
    keys.push_back(key);
    waiting.push_back(std::move(feats));
  }
  flush();
  tally.Finish(writer);
}

}  // namespace hearken
