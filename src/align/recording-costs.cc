#include "align/recording-costs.h"

#include <algorithm>
#include <filesystem>

#include "audio/audio-stream.h"
#include "audio/pause-cutter.h"

namespace hearken {
namespace {

// Where pieces overlap, each gives the half that is farther from its edge.
void Place(ConstMatrixView scores, int32_t first_frame, FrameCosts& costs) {
  const int dropped = std::clamp((costs.frames() - first_frame) / 2, 0, scores.rows());
  costs.Resize(first_frame + dropped);
  costs.Append(scores.Rows(dropped, scores.rows() - dropped));
}

}  // namespace

ScoredRecording RecordingScorer::ScoreBlocks(const std::function<std::vector<float>()>& read) {
  constexpr size_t kBatchPieces = 8;
  const int step = model_.frame_step();
  FrameCosts costs(model_.network.output_dim());
  PauseCutter cutter(model_.sample_rate(), step);
  DoubleMatrix history;
  std::vector<Matrix> inputs;
  std::vector<int32_t> first_frames;
  int64_t length = 0;
  for (bool ended = false; !ended;) {
    const std::vector<float> block = read();
    ended = block.empty();
    length += std::ssize(block);
    for (const AudioPiece& piece : cutter.Push(block)) {
      // Each piece starts at one of the recording's frames.
      const int64_t frame = (piece.start + step - 1) / step;
      const size_t early = std::min(frame * step - piece.start, std::ssize(piece.samples));
      inputs.push_back(scorer_.MakeInput(std::span(piece.samples).subspan(early), &history));
      first_frames.push_back(static_cast<int32_t>(frame));
    }
    if (inputs.size() < kBatchPieces && !ended) continue;
    for (size_t i = 0; const Matrix& scores : scorer_.ScoreInputs(inputs)) {
      Place(scores, first_frames[i++], costs);
    }
    inputs.clear();
    first_frames.clear();
  }
  costs.Resize(static_cast<int32_t>(length / step));
  return {std::move(costs), static_cast<double>(length) / model_.sample_rate()};
}

ScoredRecording RecordingScorer::Score(const CorpusUtterance& utterance) {
  std::error_code no_file;
  if (utterance.start == 0 && !utterance.end &&
      std::filesystem::is_regular_file(utterance.audio, no_file)) {
    return WithContext(utterance.audio, [&] {
      AudioStream stream(utterance.audio, model_.sample_rate(), utterance.channel.value_or(-1));
      ScoredRecording scored = ScoreBlocks([&] { return stream.Read(); });
      scored.cut_short = stream.cut_short();
      return scored;
    });
  }
  const Audio audio = reader_.Read(utterance);
  StreamResampler resampler(audio.sample_rate, model_.sample_rate());
  std::span<const float> rest(audio.samples);
  bool ended = false;
  ScoredRecording scored = ScoreBlocks([&] {
    std::vector<float> samples;
    while (samples.empty() && !ended) {
      const auto block = rest.first(std::min<size_t>(rest.size(), audio.sample_rate));
      rest = rest.subspan(block.size());
      ended = block.empty();
      samples = resampler.Convert(block);
    }
    return samples;
  });
  scored.cut_short = audio.cut_short;
  return scored;
}

}  // namespace hearken
