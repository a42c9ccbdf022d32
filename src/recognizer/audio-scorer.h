#pragma once
#include <span>
#include <vector>

#include "feat/spectral/fbank.h"
#include "model/encoder-runner.h"
#include "recognizer/model-directory.h"

namespace hearken {

// Runs an acoustic model. Each thread needs its own, with its own backend; the model and the
// backend must outlive it. Samples are mono, at the model's rate, with a full scale of 32768.
class AudioScorer {
 public:
  AudioScorer(const AcousticModel& model, Backend& backend);

  const AcousticModel& model() const { return model_; }

  // Log-probabilities of units, the blank first, for an utterance of an unknown speaker. Audio
  // that is too short for a frame gives no rows.
  Matrix Score(std::span<const float> samples);

  // The same in two steps, so that utterances can share a batch. `history` is null, or gathers the
  // statistics of one speaker or recording from call to call, starting empty.
  Matrix MakeInput(std::span<const float> samples, DoubleMatrix* history = nullptr) const;
  Matrix PrepareFeatures(Matrix feats, DoubleMatrix* history = nullptr) const;
  std::vector<Matrix> ScoreInputs(std::span<const Matrix> inputs);

  // Divides by the units' priors and normalises again. The graph's weights are meant for this.
  void ApplyPriors(Matrix& scores) const;

 private:
  DoubleMatrix ChooseStats(const Matrix& feats, DoubleMatrix* history) const;

  const AcousticModel& model_;
  Fbank fbank_;
  Scorer scorer_;
  std::vector<float> log_priors_;
};

}  // namespace hearken
