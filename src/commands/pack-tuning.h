#pragma once
#include <memory>
#include <string>
#include <vector>

#include "model/lstm/lstm-model.h"
#include "recognizer/tuning/weight-tuner.h"

namespace hearken {

// Tunes the weights of `hearken pack`, and calibrates its confidences, on a Kaldi data directory.
class PackTuner {
 public:
  // Scores the utterances, so that a fault in them comes before the graph is built.
  PackTuner(const LstmModel& model, const std::string& data_dir, const AudioInputOptions& input,
            const BackendOptions& device);

  // Unless it `tunes_priors`, their scale stays the model's.
  Tuning Tune(const GraphDirectory& graph, bool tunes_priors);

 private:
  BatchRecognizer::Settings settings_;
  std::unique_ptr<Backend> backend_;
  AcousticModel model_;
  std::vector<SweepUtterance> utterances_;
  std::vector<std::string> texts_;
  std::vector<CorpusUtterance> readable_;  // Those that have audio.
};

}  // namespace hearken
