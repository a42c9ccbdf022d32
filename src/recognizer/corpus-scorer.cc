#include "recognizer/corpus-scorer.h"

namespace hearken {

CorpusScorer::CorpusScorer(const AcousticModel& model, Backend& backend, ThreadPool& pool,
                           const std::optional<PcmFormat>& raw)
    : scorer_(model, backend), pool_(pool), readers_(MakeReaders(pool.size(), raw)) {}

std::vector<ScoredUtterance> CorpusScorer::Prepare(std::span<const CorpusUtterance> utterances) {
  constexpr double kLongestSeconds = 120;
  std::vector<ScoredUtterance> results(utterances.size());
  pool_.ParallelFor(static_cast<int>(utterances.size()), [&](int i, int worker) {
    ScoredUtterance& result = results[i];
    const auto source = [&] {
      if (result.seconds > kLongestSeconds)
        throw Error("it is longer than {} s; cut it into sentences", kLongestSeconds);
      return readers_[worker].Next();
    };
    try {
      readers_[worker].Open(utterances[i], scorer_.model().sample_rate());
      ForEachPiece(source, scorer_, result.seconds,
                   [&](Piece input) { result.pieces.push_back(std::move(input)); });
      if (result.seconds < scorer_.model().features.frame.frame_length / 1000)
        throw Error("its audio is shorter than a frame");
    } catch (const Error& error) {
      result = {{}, 0, error.what()};
    }
  });
  return results;
}

void CorpusScorer::Score(std::span<ScoredUtterance> utterances) {
  std::vector<Matrix> inputs;
  for (ScoredUtterance& utterance : utterances) {
    for (Piece& piece : utterance.pieces) inputs.push_back(std::move(piece.frames));
  }
  std::vector<Matrix> scores = scorer_.ScoreInputs(inputs);
  auto next = scores.begin();
  for (ScoredUtterance& utterance : utterances) {
    for (Piece& piece : utterance.pieces) piece.frames = std::move(*next++);
  }
}

}  // namespace hearken
