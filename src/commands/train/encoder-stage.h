#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "commands/train/screening.h"
#include "commands/train/train-context.h"
#include "commands/train/training-plan.h"
#include "model/lstm/lstm-model.h"
#include "train/frozen/feature-cache.h"

namespace hearken {

// What hearken train does with a frozen encoder before the network is trained: it chooses the
// layers, and caches their features in the work directory. All that it is given must outlive it.
class EncoderStage {
 public:
  struct Job {
    const TrainContext& context;
    const TrainerOptions& schedule;
    Subset train;
    Subset valid;
    int copies;       // Of each training utterance, the first as recorded.
    bool has_layers;  // Whether the layers are chosen already, as with --init.
  };

  // `model` has its frame rate, but perhaps not yet its layers.
  EncoderStage(const Job& job, LstmModel& model);

  // Says what the features will take. Throws Error if the disk has no room for them.
  void LogEstimate();

  // Needs the work directory's dict/, and sets the model's layers. Returns false if the network is
  // trained already, and so needs no features. Throws OtherDataError if a checkpoint there is of
  // other features. A run may be killed at any time, and loses only the part in hand.
  bool Run(Dictionary& dictionary);

 private:
  struct ProbeExamples;
  struct Inputs;
  struct Part;

  std::vector<LayerRange> Candidates() const;
  std::vector<int> CandidateLayers() const;
  const EncoderDevice& Device();
  std::string Signature(const Inputs& inputs) const;
  const ProbeExamples& EncodeForProbes(Inputs& inputs);
  LayerMix ChooseMix(Inputs& inputs);
  std::vector<EncodedExample> TakeProbed(Inputs& inputs, const LabelledAudio& set,
                                         std::vector<UtteranceCopy>& wanted);
  std::vector<Part> ListMissingParts(const Inputs& inputs, const FeatureCache& cache) const;
  void WriteParts(Inputs& inputs, std::span<const Part> parts, const FeatureCache& cache);

  Job job_;
  LstmModel& model_;
  FrozenEncoder& encoder_;
  ThreadPool& pool_;
  std::optional<EncoderDevice> device_;  // Chosen at its first use.
};

}  // namespace hearken
