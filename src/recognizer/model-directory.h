#pragma once
#include <memory>
#include <string>

#include "graph/graph-directory.h"
#include "matrix/open-backend.h"
#include "model/lstm/lstm-model.h"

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

// A model directory as it is stored, with its parts checked against each other.
struct StoredModel {
  explicit StoredModel(const std::string& directory);

  LstmModel acoustic;
  GraphDirectory graph;
};

// A model directory, ready to run. It holds the network once, packed for its backend.
class ModelDirectory {
 public:
  ModelDirectory(const std::string& directory, const BackendOptions& device);

  // Threads may share these.
  const AcousticModel& acoustic() const { return acoustic_; }
  const GraphDirectory& graph() const { return stored_.graph; }
  const TokenList& tokens() const { return graph().tokens(); }

  Backend& backend() const { return *backend_; }

 private:
  StoredModel stored_;
  std::unique_ptr<Backend> backend_;
  AcousticModel acoustic_;
};

}  // namespace hearken
