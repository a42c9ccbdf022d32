#include "recognizer/models/model-directory.h"

#include <algorithm>
#include <utility>

#include "base/log.h"
#include "base/strings.h"
#include "io/file-group.h"
#include "io/files.h"
#include "matrix/cpu/cpu-backend.h"
#include "model/segment-room.h"

namespace hearken {
namespace {

void RequireOwnGraph(const std::string& directory, const GraphDirectory& graph) {
  if (TokenList::ReadFromDirectory(directory).HasSameTokens(graph.tokens())) return;
  throw Error("{} was built for another network; run hearken graph on {} again",
              ModelGraphPath(directory), directory);
}

const std::string& RequireNotPretrained(const std::string& directory) {
  if (NeedsImport(directory) || PretrainedModel::IsIn(directory))
    throw Error(
        "{} is a pretrained encoder, which hearken train takes with --from; name a model that "
        "hearken train or hearken pack made",
        directory);
  return directory;
}

std::unique_ptr<Backend> OpenForPretrained(BackendOptions device, Precision usual) {
  device.cpu_precision = usual;
  device.gpu_precision = Precision::kTf32;
  return OpenBackend(device);
}

std::unique_ptr<Backend> OpenForStored(const BackendOptions& device, const PretrainedModel& model,
                                       const std::string& directory) {
  std::unique_ptr<Backend> backend = OpenForPretrained(device, model.precision);
  if (model.precision == Precision::kInt8 && backend->precision() != Precision::kInt8 &&
      !backend->is_gpu()) {
    throw Error(
        "{} holds only 8-bit weights; leave out --precision, or make it anew from hearken import "
        "with that option",
        directory);
  }
  return backend;
}

void RequireModelName(const std::string& name) {
  if (!FileExists(name) && std::ranges::count(name, '/') == 1 &&
      !FileExists(name.substr(0, name.find('/') + 1)))
    throw Error("there is no folder {0}; for a model on Hugging Face's hub, write hf:{0}", name);
  if (name.starts_with("https://") || IsRegularFile(name))
    throw Error(
        "{} is not a model; first name a model directory, a Hugging Face folder or hf:OWNER/NAME",
        name);
}

}  // namespace

Precision CpuPrecisionFor(Precision stored) {
  return stored != Precision::kInt16 || CpuBackend::Offers(stored) ? stored : Precision::kFp32;
}

EncoderSource OpenFrozenEncoder(const std::string& name, const AdapterChoice& adapter,
                                int threads) {
  if (NeedsImport(name)) {
    ModelImport import(name, adapter);
    const std::optional<PretrainedModel> headless = import.OpenIfHeadless();
    return {{.source = headless ? *headless : import.Open(Precision::kInt8, threads),
             .model_card = import.ReadCard()},
            !headless};
  }
  RequireModelName(name);
  if (!PretrainedModel::IsIn(name)) {
    if (!FileExists(name + "/model.conf"))
      throw Error(
          "{} holds no model; name a Hugging Face folder, a model directory or hf:OWNER/NAME",
          name);
    std::optional<FrozenEncoder> own = LstmModel::Read(name).encoder;
    if (!own) throw Error("{} has no pretrained encoder; --init fine-tunes such a model", name);
    return {std::move(*own)};
  }
  FrozenEncoder encoder{PretrainedModel::ReadConfig(name)};
  encoder.source.OpenWeights(name);
  encoder.ReadCard(name);
  return {std::move(encoder)};
}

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
    : acoustic(LstmModel::Read(RequireNotPretrained(directory))), graph(ModelGraphPath(directory)) {
  RequireOwnGraph(directory, graph);
  WithContext(directory, [&] { acoustic.Check(graph.tokens().size()); });
}

std::optional<PretrainedGraph> PretrainedGraph::Find(const std::string& name,
                                                     const AdapterChoice& adapter) {
  const bool is_cached = NeedsImport(name);
  std::string model = is_cached ? ModelImport(name, adapter).Cache() : ModelOfGraph(name);
  if (model.empty()) model = name;
  if (!PretrainedModel::IsIn(model)) return std::nullopt;
  return PretrainedGraph{ModelGraphPath(model),
                         PretrainedModel::ReadConfig(model).config.frame_shift(), is_cached};
}

ModelDirectory::ModelDirectory(const std::string& name, const BackendOptions& device,
                               const AdapterChoice& adapter, std::optional<int> layer) {
  try {
    Load(name, device, adapter, layer);
    // A cap on memory would hold on the CPU too.
    if (device.use_gpu == UseGpu::kOptional && backend_->is_gpu() && device.max_memory.empty())
      RequireRoomForSegment(acoustic_, *backend_);
  } catch (const OutOfMemory& error) {
    if (device.use_gpu != UseGpu::kOptional || !backend_ || !backend_->is_gpu()) throw;
    LogWarning("using the CPU, as the model does not fit the GPU: {}",
               Split(error.what(), ';').front());
    acoustic_ = {};
    BackendOptions cpu = device;
    cpu.use_gpu = UseGpu::kNo;
    Load(name, cpu, adapter, layer);
  }
}

void ModelDirectory::Load(const std::string& name, const BackendOptions& device,
                          const AdapterChoice& adapter, std::optional<int> layer) {
  if (NeedsImport(name)) {
    backend_ = OpenForPretrained(device, Precision::kInt8);
    ModelImport import(name, adapter);
    const PretrainedModel model = import.Open(backend_->precision(), device.num_threads);
    LoadPretrained(model, import.Cache(), layer);
    return;
  }
  if (!adapter.language.empty() && !adapter.is_hint)
    throw UsageError("--language has no use with a model directory; give it to hearken import");
  if (PretrainedModel::IsIn(name)) {
    PretrainedModel model = PretrainedModel::ReadConfig(name);
    backend_ = OpenForStored(device, model, name);
    model.OpenWeights(name);
    LoadPretrained(model, name, layer);
    return;
  }
  RequireModelName(name);
  StoredModel stored(name);
  if (layer) throw UsageError("--layer needs a pretrained encoder, and {} has a BiLSTM", name);
  graph_ = std::make_unique<GraphDirectory>(std::move(stored.graph));
  backend_ = stored.acoustic.encoder
                 ? OpenForStored(device, stored.acoustic.encoder->source, name)
                 : OpenBackend(device.ForWeights(stored.acoustic.network.weights.precision()));
  acoustic_ = WithContext(name, [&] { return stored.acoustic.Load(*backend_); });
}

void ModelDirectory::LoadPretrained(const PretrainedModel& model, const std::string& directory,
                                    std::optional<int> layer) {
  graph_ = std::make_unique<GraphDirectory>(ModelGraphPath(directory));
  RequireOwnGraph(directory, *graph_);
  if (tokens().size() != model.config.outputs || tokens().blank() != model.config.blank)
    throw Error("{}/tokens.txt is not that of the encoder beside it; import the model again",
                directory);
  acoustic_ = model.Load(*backend_, layer ? std::vector{*layer} : std::vector<int>());
}

}  // namespace hearken
