#pragma once
#include <memory>
#include <vector>

#include "train/audio-source.h"
#include "train/checkpoint.h"
#include "train/corpus.h"
#include "train/trainer.h"

namespace hearken {

// The network that a run starts from, unless it is given one.
Nnet RandomModel(const TrainerOptions& options, int inputs, int tokens);

// Throws OutOfMemory unless the device has room for the network's weights and their optimiser.
void RequireRoomToTrain(const Nnet& model, const TrainerOptions& options, const Backend& backend);

// The seconds that training takes for each input frame, by a short trial on made-up utterances.
double TimeTrainingFrame(const Nnet& model, int batch_size, int frames, Backend& backend);

// What a run works out from its options and data before the first batch.
struct TrainingSetup {
  TrainingSetup(const TrainerOptions& options, const TrainerPaths& paths);

  std::unique_ptr<ExampleSource> MakeSource(Pass pass, int threads = 0) const;

  // The model directory's checkpoint, or the state before any training.
  Checkpoint StartingState() const;

  // The model to decode with: no dropout, and taking features as MakeNetInput leaves them.
  Nnet ForDecoding(Nnet model) const;

  std::string CheckpointPath() const { return paths.model_dir + "/checkpoint"; }

  const TrainerOptions& options;
  const TrainerPaths& paths;
  int tokens;
  Corpus train;
  Corpus valid;
  NetInputRecipe recipe;
  int feature_dim = 0;
  uint64_t fingerprint = 0;
  uint64_t feature_fingerprint = 0;
  std::unique_ptr<TrainingAudio> audio;  // Null in a run on features.

 private:
  void ReadFeatures(const LabelTable& labels);
  void ReadAudio(const LabelTable& labels);
};

}  // namespace hearken
