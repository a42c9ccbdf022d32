#pragma once
#include <memory>
#include <optional>
#include <string>

#include "graph/graph-directory.h"
#include "matrix/open-backend.h"
#include "model/lstm/lstm-model.h"
#include "recognizer/models/model-import.h"

namespace hearken {

// A model directory holds all that turns audio into words. To make one:
//
//   BuildGraphDirectory(graph_options, ModelGraphPath(directory));
//   WriteModelDirectory(ReadTrainedModel(experiment, fbank_options, train_data), directory);
//
// Its tuned weights are those of its graph: GraphSettings::Write(ModelGraphPath(directory)).
std::string ModelGraphPath(const std::string& directory);

// The graph must be there already. Other files in the directory are left alone.
void WriteModelDirectory(const LstmModel& model, const std::string& directory);

// A model directory of one of Eesen's networks as it is stored, with its parts checked against each
// other.
struct StoredModel {
  explicit StoredModel(const std::string& directory);

  LstmModel acoustic;
  GraphDirectory graph;
};

struct EncoderSource {
  FrozenEncoder encoder;  // Its layers are yet to be chosen.
  bool recognizes =
      true;  // Whether the model has an output layer, and so opens as a ModelDirectory.
};

// The encoder of any model that has a pretrained one, to train on.
EncoderSource OpenFrozenEncoder(const std::string& name, const AdapterChoice& adapter, int threads);

// What an encoder that is stored in that precision runs in on this CPU.
Precision CpuPrecisionFor(Precision stored);

// The graph of a pretrained model, for a name that stands for the model or for its graph directory.
struct PretrainedGraph {
  static std::optional<PretrainedGraph> Find(const std::string& name, const AdapterChoice& adapter);

  std::string directory;
  double frame_shift;
  bool is_cached;  // Then it is not the user's to change.
};

// A model, ready to run. It holds the network once, packed for its backend.
class ModelDirectory {
 public:
  // `name` is a model directory, a folder of transformers' or hf:OWNER/NAME. With a `layer`, a
  // pretrained encoder gives the features after that many blocks.
  ModelDirectory(const std::string& name, const BackendOptions& device,
                 const AdapterChoice& adapter = {}, std::optional<int> layer = {});

  // Threads may share these.
  const AcousticModel& acoustic() const { return acoustic_; }
  const GraphDirectory& graph() const { return *graph_; }
  const TokenList& tokens() const { return graph().tokens(); }

  Backend& backend() const { return *backend_; }

 private:
  void Load(const std::string& name, const BackendOptions& device, const AdapterChoice& adapter,
            std::optional<int> layer);
  void LoadPretrained(const PretrainedModel& model, const std::string& directory,
                      std::optional<int> layer);

  std::unique_ptr<const GraphDirectory> graph_;
  std::unique_ptr<Backend> backend_;
  AcousticModel acoustic_;
};

}  // namespace hearken
