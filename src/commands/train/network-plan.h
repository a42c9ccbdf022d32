#pragma once
#include <cstdint>
#include <string_view>
#include <vector>

#include "commands/train/train-context.h"
#include "commands/train/training-corpus.h"
#include "recognizer/models/model-directory.h"

// Applies the rules of training-plan.h to a corpus, under the user's options and --init.
namespace hearken {

inline constexpr std::string_view kSuggestedEncoder = "--from hf:facebook/wav2vec2-base-960h";

struct NetworkPlan {
  TrainerOptions schedule;
  Nnet initial;
  std::vector<int32_t> unit_sources;  // With --init, as MatchUnits gives them.
  int copies = 1;                     // With a frozen encoder, of each training utterance.
  bool suggests_encoder = false;      // The corpus is small, and --from could be given.
};

// Logs the plan, and sets the front end and frame rate of `model`. `init` is null without --init.
// Throws Error if the work directory holds a run of another kind.
NetworkPlan PlanNetwork(const TrainContext& context, const StoredModel* init,
                        TrainingCorpus& corpus, LstmModel& model);

// From a short trial on the device.
void LogTrainingTime(const NetworkPlan& plan, const TrainContext& context,
                     const TrainingCorpus& corpus, const LstmModel& model, int ranks);

}  // namespace hearken
