#include "commands/train/work-directory.h"

#include <filesystem>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/log.h"
#include "base/strings.h"
#include "io/files.h"
#include "io/output.h"
#include "train/frozen/feature-cache.h"

namespace hearken {
namespace {

// A run may have been killed before it wrote anything.
bool HoldsOnlyARun(const std::string& model_dir) {
  const std::string work = model_dir + "/work";
  if (FileExists(work + "/problems.txt") || FileExists(work + "/.lock")) return true;
  const std::vector<std::string> names = ListDirectory(model_dir);
  return names.empty() || (names.size() == 1 && IsDirectory(work) && ListDirectory(work).empty());
}

}  // namespace

std::string WorkDirectory(const std::string& model_dir) {
  return std::filesystem::weakly_canonical(std::filesystem::absolute(model_dir)) / "work";
}

std::string PathInModel(const std::string& model_dir, std::string_view name) {
  return std::filesystem::path(model_dir) / name;
}

WorkLock::WorkLock(std::string work, bool dry_run) : work_(std::move(work)) {
  if (!dry_run && IsDirectory(work_)) lock_.emplace(work_);
}

void WorkLock::Acquire() {
  MakeDirectories(work_);
  if (!lock_) lock_.emplace(work_);
  if (!std::exchange(copies_log_, true)) CopyLogTo(work_ + "/train.log");
}

bool HoldsCheckpoint(const std::string& work) { return FileExists(work + "/net/checkpoint"); }

std::string FeatureCacheIn(const std::string& work) { return work + "/encoder-feats"; }

bool HoldsRunOnEncoder(const std::string& work) {
  return !FileExists(work + "/fbank.conf") && !HoldsRunOnFeatures(work);
}

// A later run, on audio or on an encoder, leaves feats/ in place.
bool HoldsRunOnFeatures(const std::string& work) {
  return HoldsCheckpoint(work) && FileExists(work + "/feats/fbank.conf") &&
         !FileExists(work + "/fbank.conf") && !FeatureRecord::IsIn(work + "/net");
}

TrainerPaths PathsIn(const std::string& work) {
  const std::string data = work + (HoldsRunOnFeatures(work) ? "/feats" : "/data");
  const TrainerPaths paths{data + "/train", data + "/valid", work + "/dict/units.txt",
                           "ark:" + work + "/labels.txt", work + "/net"};
  return HoldsRunOnEncoder(work) ? FeatureCache::WithCache(paths, FeatureCacheIn(work)) : paths;
}

Error OtherCorpusError(const std::string& model_dir, bool has_encoder) {
  return Error(
      "the corpus differs from the one that {} was trained on, in its recordings or words, or "
      "through --lexicon, --init, --from, --noise-dir{} or the text rules; name a new directory, "
      "or remove {} to train again",
      model_dir, has_encoder ? ", --augment, --seed" : "", PathInModel(model_dir, "work/net"));
}

void CheckDestination(const std::string& model_dir, const std::string& source) {
  if (model_dir.empty() || model_dir.find_first_of("\r\n") != std::string::npos) {
    throw UsageError("'{}' cannot be a model directory's name", Printable(model_dir));
  }
  if (!FileExists(model_dir)) return;
  if (!source.empty() && IsSameFile(source, model_dir)) {
    throw Error("{} is the model of --init or --from; name a new directory for the new model",
                model_dir);
  }
  if (!IsDirectory(model_dir) || !HoldsOnlyARun(model_dir)) {
    throw Error("{} exists, and holds no run to resume; name a new directory", model_dir);
  }
}

void RelocateFeatures(const std::string& work) {
  for (const char* set : {"/feats/train/", "/feats/valid/"}) {
    for (const std::string& name : ListDirectory(work + set)) {
      if (!name.ends_with(".scp")) continue;
      const std::string path = fmt::format("{}{}{}", work, set, name);
      const std::string old = ReadOwnFile(path);
      std::string text;
      for (const std::string_view line : Split(Trim(old), '\n'))
        text += fmt::format("{} {}{}{}\n", line.substr(0, line.find(' ')), work, set,
                            line.substr(line.rfind('/') + 1));
      if (text != old) WriteFile(path, text);
    }
  }
}

}  // namespace hearken
