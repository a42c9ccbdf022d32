#pragma once
#include <memory>
#include <string>

#include "commands/train/dictionary.h"
#include "commands/train/train-options.h"
#include "recognizer/models/model-directory.h"

namespace hearken {

// What hearken train takes from its options, from the model of --init, and from its last run.
struct TrainingSources {
  TrainingSources(const TrainCommandOptions& options, const Options& parsed,
                  const std::string& model_dir);

  std::unique_ptr<StoredModel> init;  // Null without --init.
  bool init_has_letters = false;
  PronunciationList lexicon;  // Empty for a model of characters.
  TextRules rules;
};

// Adds the label counts of the model of --init, which steady the priors of a small corpus.
// `sources` is as MatchUnits gives it.
void BlendLabelCounts(const std::vector<float>& old_counts, std::span<const int32_t> sources,
                      std::vector<float>& counts);

}  // namespace hearken
