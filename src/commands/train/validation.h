#pragma once
#include <memory>
#include <span>
#include <string>

#include "commands/train/train-options.h"
#include "recognizer/models/model-directory.h"
#include "recognizer/tuning/weight-tuner.h"

namespace hearken {

// What hearken train does with its validation set once the network is trained. It decodes with
// `work`/graph, whose language model has not seen that set's text.
class Validation {
 public:
  struct Result {
    int64_t errors = 0;
    int64_t words = 0;
    bool by_characters = false;  // Then `words` counts those.
    double unknown_share = 0;    // Of the references' words, that the graph lacks.
  };

  // `trainer` is the backend that trained the model.
  Validation(const LstmModel& model, Backend& trainer, const TrainCommandOptions& options,
             std::span<const CorpusUtterance> utterances, std::string work);

  // `base` is null, or a model whose choices stand if the utterances are too few to make better
  // ones. Leaves the table of error rates and the hypotheses in `work`.
  const Tuning& Tune(const StoredModel* base, ThreadPool& pool);

  // These follow Tune.
  const Result& result() const { return result_; }
  void WriteReport(const std::string& title, const std::string& path) const;

 private:
  struct Loaded {
    std::unique_ptr<Backend> backend;  // Null if the trainer's will do.
    AcousticModel model;
  };
  static Loaded Load(const LstmModel& model, Backend& trainer, BackendOptions device);

  Loaded loaded_;
  Backend& backend_;
  AcousticModel& model_;
  bool has_encoder_;
  const TrainCommandOptions& options_;
  std::span<const CorpusUtterance> utterances_;
  std::string work_;
  GraphDirectory graph_;
  Tuning tuning_;
  Result result_;
};

}  // namespace hearken
