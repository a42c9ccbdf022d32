#include "recognizer/model-directory.h"

#include <utility>

#include "io/file-group.h"

namespace hearken {

std::string ModelGraphPath(const std::string& directory) { return directory + "/graph"; }

void WriteModelDirectory(const LstmModel& model, const std::string& directory) {
  const GraphDirectory graph(ModelGraphPath(directory));
  model.Check(graph.tokens().size());
  FileGroup group;
  graph.tokens().WriteToDirectory(directory);
  model.Write(directory);
  group.Commit();
}

StoredModel::StoredModel(const std::string& directory)
    : acoustic(LstmModel::Read(directory)), graph(ModelGraphPath(directory)) {
  const TokenList own = TokenList::ReadFromDirectory(directory);
  if (!own.HasSameTokens(graph.tokens())) {
    throw Error("{} was built for another network; run hearken graph on {} again",
                ModelGraphPath(directory), directory);
  }
  WithContext(directory, [&] { acoustic.Check(own.size()); });
}

ModelDirectory::ModelDirectory(const std::string& directory, const BackendOptions& device)
    : stored_(directory),
      backend_(OpenBackend(device.ForWeights(stored_.acoustic.network.weights.precision()))),
      acoustic_(WithContext(directory,
                            [&] { return std::exchange(stored_.acoustic, {}).Load(*backend_); })) {}

}  // namespace hearken
