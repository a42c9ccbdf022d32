#include "recognizer/decoding/greedy.h"

#include <algorithm>
#include <cmath>

#include "matrix/cpu/row-kernel.h"

namespace hearken {

std::vector<Transcript::Word> JoinTimedUnits(const TokenList& tokens,
                                             const std::vector<TimedUnit>& units) {
  std::vector<int32_t> ids(units.size());
  std::ranges::transform(units, ids.begin(), &TimedUnit::unit);
  std::vector<Transcript::Word> words;
  for (TokenList::Word& word : tokens.JoinIntoWords(ids)) {
    double confidence = 1;
    for (size_t i = word.first; i <= word.last; ++i) {
      confidence = std::min(confidence, units[i].span.confidence);
    }
    words.push_back({std::move(word.text), units[word.first].span.start, units[word.last].span.end,
                     confidence});
  }
  return words;
}

Transcript DecodeGreedily(const TokenList& tokens, ConstMatrixView scores, double frame_shift) {
  const cpu::RowKernel kernel = cpu::GetRowKernel();
  std::vector<TimedUnit> units;
  int32_t previous = 0;
  for (int frame = 0; frame < scores.rows(); ++frame) {
    const int32_t unit = kernel.argmax(scores.Row(frame).data(), scores.cols());
    const bool repeats = std::exchange(previous, unit) == unit;
    if (unit == 0) continue;
    if (!repeats) units.push_back({unit, {"", frame * frame_shift, 0, 0}});
    Transcript::Word& span = units.back().span;
    span.end = (frame + 1) * frame_shift;
    span.confidence = std::max<double>(span.confidence, std::exp(scores(frame, unit)));
  }
  Transcript transcript;
  transcript.words = JoinTimedUnits(tokens, units);
  return transcript;
}

}  // namespace hearken
