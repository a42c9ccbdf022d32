#pragma once
#include <string>
#include <vector>

#include "feat/net-input.h"
#include "feat/spectral/fbank.h"
#include "graph/graph-directory.h"
#include "model/lstm/nnet.h"

// A model directory holds all that turns audio into words. To make one:
//
//   BuildGraphDirectory(graph_options, ModelGraphPath(directory));
//   WriteModelDirectory(ReadTrainedModel(experiment, fbank_options, train_data), directory);
//
// Its tuned weights are those of its graph: GraphSettings::Write(ModelGraphPath(directory)).
namespace hearken {

// From samples to the probabilities of units.
struct AcousticModel {
  FbankOptions features;  // With the sample rate.
  NetInputOptions input;
  // Eesen's scripts have two more choices.
  int left_context = 0;  // How many of the stacked frames come before the present one.
  std::string deltas_after = "normalize";  // Or "stack", or "subsample".
  // The training set's statistics. With --normalize=speaker they are a typical speaker's, and
  // count as `prior_frames` frames beside the audio's own; then they may be empty.
  DoubleMatrix stats;
  float prior_frames = 100;
  Nnet network;
  std::vector<float> label_counts;
  float prior_scale = 1;

  int sample_rate() const { return static_cast<int>(features.frame.sample_frequency); }
  // From one row of scores to the next: in samples, and in seconds.
  int frame_step() const { return Framing(features.frame).shift() * input.subsample; }
  double frame_shift() const { return static_cast<double>(frame_step()) / sample_rate(); }

  // Steadies the statistics of some audio of an unknown speaker.
  void AddTypicalSpeaker(DoubleMatrix& own) const;

  // Throws Error unless the parts fit each other and that many tokens.
  void Check(int tokens) const;
};

// The statistics of a typical speaker of a data directory, from its cmvn.scp.
DoubleMatrix ReadTypicalSpeaker(const std::string& data_dir);

// What net-train left in `experiment`. `train_data` may be empty, and is read only if it
// normalised by speaker.
AcousticModel ReadTrainedModel(const std::string& experiment, const FbankOptions& features,
                               const std::string& train_data);

std::string ModelGraphPath(const std::string& directory);

// The graph must be there already. Other files in the directory are left alone.
void WriteModelDirectory(const AcousticModel& model, const std::string& directory);

// A loaded model. Threads may share it.
class ModelDirectory {
 public:
  // With `quantize`, a network of floats is rounded to 8 bits as it is loaded.
  explicit ModelDirectory(const std::string& directory, bool quantize = false);

  const AcousticModel& acoustic() const { return acoustic_; }
  const GraphDirectory& graph() const { return graph_; }
  const TokenList& tokens() const { return graph_.tokens(); }

 private:
  AcousticModel acoustic_;
  GraphDirectory graph_;
};

}  // namespace hearken
