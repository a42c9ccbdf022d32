#include "align/recording-costs.h"

#include <algorithm>

#include "audio/vad-segmenter.h"

namespace hearken {
namespace {

// Where pieces overlap, each gives the half that is farther from its edge.
void Place(ConstMatrixView scores, int32_t first_frame, FrameCosts& costs) {
  const int dropped = std::clamp((costs.frames() - first_frame) / 2, 0, scores.rows());
  costs.Resize(first_frame + dropped);
  costs.Append(scores.Rows(dropped, scores.rows() - dropped));
}

}  // namespace

ScoredRecording RecordingScorer::Score(const CorpusUtterance& utterance) {
  constexpr size_t kBatchPieces = 8;
  reader_.Open(utterance, model_.sample_rate());
  const int step = model_.frame_step();
  FrameCosts costs(model_.network.output_dim());
  VadSegmenter segmenter(model_.sample_rate(), step);
  DoubleMatrix history;
  std::vector<Matrix> inputs;
  std::vector<int32_t> first_frames;
  int64_t length = 0;
  for (bool ended = false; !ended;) {
    const std::vector<float> block = reader_.Next();
    ended = block.empty();
    length += std::ssize(block);
    for (const SpeechSegment& piece : segmenter.Push(block)) {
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
  return {std::move(costs), static_cast<double>(length) / model_.sample_rate(),
          reader_.cut_short()};
}

}  // namespace hearken
