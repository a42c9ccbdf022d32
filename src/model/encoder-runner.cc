#include "model/encoder-runner.h"

#include <algorithm>
#include <cmath>

#include "base/tally.h"
#include "model/lstm/packed-frames.h"
#include "table/table.h"

namespace hearken {

Scorer::Scorer(Backend& backend, const Nnet& model, bool apply_log, std::vector<float> log_priors)
    : network_(backend, model), apply_log_(apply_log), log_priors_(std::move(log_priors)) {}

std::vector<Matrix> Scorer::Score(std::span<const ConstMatrixView> utterances,
                                  std::span<const std::string> keys) {
  HEARKEN_CHECK(utterances.size() == keys.size());
  if (utterances.empty()) return {};
  for (const PackedFrames batch = PackFrames(utterances);
       budget_.Admit(Pass::kInference, batch.layout, keys);) {
    try {
      return Run(batch);
    } catch (const OutOfMemory&) {
      budget_.Recover();
    }
  }
  const size_t half = keys.size() / 2;
  std::vector<Matrix> results = Score(utterances.first(half), keys.first(half));
  for (Matrix& scores : Score(utterances.subspan(half), keys.subspan(half)))
    results.push_back(std::move(scores));
  return results;
}

std::vector<Matrix> Scorer::Run(const PackedFrames& batch) {
  const DeviceView output = network_.Forward(Pass::kInference, batch);
  Backend& backend = network_.backend();
  if (network_.ends_in_softmax()) {
    backend.Activate(apply_log_ ? Activation::kLogSoftmax : Activation::kSoftmax, output, output);
  }
  Matrix scores = Download(backend, output);
  if (apply_log_ && !network_.ends_in_softmax()) {
    for (float& score : scores.values()) score = std::log(score);
  }
  for (int row = 0; row < scores.rows(); ++row) {
    const std::span<float> frame = scores.Row(row);
    for (size_t col = 0; col < log_priors_.size(); ++col) frame[col] -= log_priors_[col];
  }
  std::vector<Matrix> results(batch.sources.size());
  for (int i = 0; i < batch.layout.size(); ++i) {
    results[batch.sources[i]] = UnpackFrames(batch.layout, scores, i);
  }
  return results;
}

void Scorer::ScoreTable(const std::string& rspecifier, const std::string& wspecifier) {
  // Enough utterances to keep the recurrence busy, and few enough frames to bound the memory.
  constexpr size_t kMostUtterances = 24;
  constexpr int64_t kMostFrames = 16000;
  constexpr int64_t kMostScores = 8'000'000;
  const int64_t most_frames = std::min(kMostFrames, kMostScores / network_.output_dim());
  TableReader<Matrix> reader(rspecifier);
  TableWriter<Matrix> writer(wspecifier);
  Tally tally;
  std::vector<std::string> keys;
  std::vector<Matrix> waiting;
  int64_t frames = 0;
  const auto flush = [&] {
    const std::vector<Matrix> scores =
        Score(std::vector<ConstMatrixView>(waiting.begin(), waiting.end()), keys);
    for (size_t i = 0; i < scores.size(); ++i) {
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
    WithContext(reader.Where(), [&, &input = feats] { network_.CheckInput(input); });
    if (waiting.size() == kMostUtterances || frames + feats.rows() > most_frames) flush();
    frames += feats.rows();
    keys.push_back(key);
    waiting.push_back(std::move(feats));
  }
  flush();
  tally.Finish(writer);
}

}  // namespace hearken
