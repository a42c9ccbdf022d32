#pragma once

#include <string>
#include <vector>

#include "commands/train/screening.h"
#include "commands/train/train-command.h"
#include "commands/train/training-plan.h"
#include "model/lstm/lstm-model.h"
#include "train/frozen/feature-cache.h"

namespace hearken {

// What hearken train does with a frozen encoder before the network is trained: it chooses the
// layers, and caches their features in the work directory. All that it is given must outlive it.
class EncoderStage {
 public:
  struct Job {
    const TrainCommandOptions& options;
    const TrainerOptions& schedule;
    Subset train;
    Subset valid;
    int copies;       // Of each training utterance, the first as recorded.
    bool has_layers;  // Whether the encoder's layers stand already, as with --init.
  };

  // The frame rate of `model` is settled, but perhaps not its layers.
  EncoderStage(const Job& job, LstmModel& model, Backend& backend, ThreadPool& pool);

  // Says what the features will take. Throws Error if the disk has no room for them.
  void LogEstimate(const std::string& work) const;

  // Needs the work directory's dict/, and sets the model's layers. Returns false if the network is
  // trained already, and so needs no features. Throws OtherDataError if a checkpoint there is of
  // other features. A run may be killed at any time, and loses only the part in hand.
  bool Run(const std::string& work, Dictionary& dictionary);

 private:
  struct ProbeExamples;
  struct Inputs;

  std::vector<LayerRange> Candidates() const;
  std::string Signature(const Inputs& inputs) const;
  const ProbeExamples& EncodeForProbes(Inputs& inputs) const;
  LayerMix ChooseMix(Inputs& inputs) const;
  std::vector<EncodedExample> TakeProbed(Inputs& inputs, const LabelledAudio& set,
                                         std::vector<UtteranceCopy>& wanted) const;
  void WriteParts(Inputs& inputs, const FeatureCache& cache) const;

  Job job_;
  LstmModel& model_;
  FrozenEncoder& encoder_;
  Backend& backend_;
  Precision precision_;  // On a CPU.
  ThreadPool& pool_;
};

}  // namespace hearken
