#include "recognizer/models/model-import.h"

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/checksum.h"
#include "base/installation.h"
#include "base/log.h"
#include "base/strings.h"
#include "io/directory-lock.h"
#include "io/file-group.h"
#include "io/files.h"
#include "io/input.h"
#include "text/language.h"

namespace hearken {
namespace {

namespace fs = std::filesystem;

fs::path CachedModels() { return fs::path(CacheDirectory()) / "models"; }

bool IsModelFile(std::string_view name) {
  constexpr std::array kEndings{".safetensors",   ".index.json", "config.json",    "vocab.json",
                                "tokenizer.json", "tokens.json", "tokens_map.json"};
  return std::ranges::any_of(kEndings, [&](const char* ending) { return name.ends_with(ending); });
}

// It changes whenever one of the model's files does.
std::string StampOf(const std::string& folder) {
  std::string facts;
  for (const std::string& name : ListDirectory(folder)) {
    struct stat status {};
    if (!IsModelFile(name) || stat((fs::path(folder) / name).c_str(), &status) != 0) continue;
    facts += fmt::format("{} {} {}.{} {}.{}\n", name, status.st_size, status.st_mtim.tv_sec,
                         status.st_mtim.tv_nsec, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
  }
  return fmt::format("{:08x}", Crc32(facts));
}

}  // namespace

bool NeedsImport(const std::string& name) {
  return name.starts_with(kHubPrefix) ||
         (FileExists(name + "/config.json") && !FileExists(name + "/model.conf") &&
          !FileExists(name + "/graph.bin"));
}

ModelImport::ModelImport(const std::string& name, const AdapterChoice& adapter) {
  if (name.starts_with(kHubPrefix)) {
    hub_ = std::make_shared<HubRepository>(name);
    folder_ = {name, std::bind_front(&HubRepository::Fetch, hub_),
               std::bind_front(&HubRepository::Has, hub_)};
    if (hub_->is_offline())
      folder_.remedy = "HF_HUB_OFFLINE is set, so unset that to download what the cache lacks";
    home_ = hub_->id();
    version_ = hub_->commit();
  } else {
    folder_ = ModelFolder::At(name);
    folder_.Require("config.json");
    const fs::path path = fs::canonical(name);
    home_ =
        fmt::format("local-folders/{:.100}-{:08x}", path.filename().string(), Crc32(path.string()));
    version_ = StampOf(name);
  }
  if (adapter.language.empty()) return;
  adapter_ = TransformersModel::FindAdapter(folder_, adapter.language);
  if (!adapter_.empty()) {
    if (!adapter.is_hint && adapter_ != adapter.language &&
        !IsSameLanguage(adapter_, adapter.language))
      throw Error("{} has only the language {}; leave out --language", name, Printable(adapter_));
    home_ += '@' + adapter_;
  } else if (!adapter.is_hint && !IsSameLanguage(Original().FindLanguage(), adapter.language)) {
    throw UsageError("--language has no use with {}, which has no adapters for languages", name);
  }
}

const TransformersModel& ModelImport::Original() {
  return original_ ? *original_ : original_.emplace(folder_, adapter_);
}

void ModelImport::Introduce() {
  if (Original().could_choose_adapter())
    LogInfo("using {} in the language that it was saved with; --language chooses an adapter",
            folder_.name);
  ShowLicence();
}

void ModelImport::ShowLicence() const {
  const std::string licence = TransformersModel::FindLicence(folder_);
  if (!hub_ && licence.empty()) return;
  LogInfo("{} {}{}", folder_.name,
          licence.empty() ? "states no licence" : "has the licence " + licence,
          hub_ ? "; see " + hub_->page() : "");
}

std::string ModelImport::MakeHome() const {
  std::string home = CachedModels() / home_;
  try {
    MakeDirectories(home);
  } catch (const Error& error) {
    throw Error("{}; set HEARKEN_CACHE to a folder that can be written, or use hearken import",
                error.what());
  }
  return home;
}

std::string ModelImport::Cache() {
  std::string directory = CachedModels() / home_ / version_;
  if (FileExists(directory + "/model.conf")) return directory;
  Introduce();
  const std::string home = MakeHome();
  const DirectoryLock lock(home, true);
  if (FileExists(directory + "/model.conf")) return directory;
  // A folder's earlier contents will not come back, though an earlier commit may be asked for.
  for (const std::string& other : ListDirectory(home)) {
    std::error_code ignored;
    if (other == version_ || (!hub_ && other != ".lock"))
      fs::remove_all(fs::path(home) / other, ignored);
  }
  Original().WriteDirectory(directory, Precision::kInt8);
  return directory;
}

PretrainedModel ModelImport::Open(Precision precision, int threads) {
  const std::string directory = Cache();
  if (precision != Precision::kInt8) {
    PretrainedModel original = Original().Open(precision);
    if (hub_) hub_->NoteRevision();
    return original;
  }
  if (!FileExists(PretrainedModel::WeightsPath(directory))) {
    const PretrainedModel original = Original().Open(precision);
    const DirectoryLock lock(MakeHome(), true);
    if (!FileExists(PretrainedModel::WeightsPath(directory))) {
      LogInfo("quantising the weights, once, into {}", directory);
      original.WriteWeights(directory, threads);
    }
  }
  if (hub_) hub_->NoteRevision();
  try {
    PretrainedModel model = PretrainedModel::ReadConfig(directory);
    model.OpenWeights(directory);
    return model;
  } catch (const Error& error) {
    throw Error("the cache is damaged, so remove {} and run this again: {}", directory,
                error.what());
  }
}

std::optional<PretrainedModel> ModelImport::OpenIfHeadless() const {
  if (FileExists(PretrainedModel::WeightsPath(CachedModels() / home_ / version_))) return {};
  const TransformersConfig config = TransformersConfig::Read(folder_);
  if (config.encoder.architecture != Architecture::kWav2Vec2) return {};
  auto checkpoint = std::make_shared<PretrainedCheckpoint>(folder_, config, adapter_);
  if (checkpoint->Has("lm_head.weight")) return {};
  ShowLicence();
  if (hub_) hub_->NoteRevision();
  return PretrainedModel{config.encoder, Precision::kInt8, {std::move(checkpoint), nullptr}};
}

std::string ModelImport::ReadCard() const {
  const std::string path = folder_.fetch("README.md");
  return path.empty() ? "" : Input::FromPath(path).ReadAll();
}

void ModelImport::WriteTo(const std::string& directory, Precision precision, int threads) {
  Introduce();
  const PretrainedModel original = Original().Open(precision);
  if (hub_) hub_->NoteRevision();
  MakeDirectories(directory);
  FileGroup group;
  original.WriteWeights(directory, threads);
  // Licences such as CC BY ask that its credits travel with the weights.
  if (const std::string card = ReadCard(); !card.empty())
    WriteFile(directory + "/model-card.md", card);
  Original().WriteDirectory(directory, precision);
  group.Commit(directory + "/model.conf");
}

}  // namespace hearken
