#include "train/frozen/feature-cache.h"

#include <fmt/format.h>

#include <filesystem>
#include <utility>

#include "base/strings.h"
#include "feat/transform/frames.h"
#include "io/file-group.h"
#include "io/file-name.h"
#include "io/files.h"
#include "io/line-reader.h"
#include "io/versioned-config.h"
#include "table/script-file.h"

namespace hearken {
namespace {

// Of features.conf, and of the parts beside it.
constexpr int kFormatVersion = 1;

std::string RecordPath(const std::string& directory) { return directory + "/features.conf"; }
std::string MixPath(const std::string& directory) { return directory + "/layers.mat"; }

Options ListSettings(FeatureRecord& record, std::string& layers) {
  Options options;
  options.Add("signature", &record.signature, "");
  options.Add("device", &record.device, "");
  options.Add("feature-layers", &layers, "");
  return options;
}

CompressedMatrix RepeatFrames(const CompressedMatrix& feats, int repeat) {
  return repeat == 1 ? feats : CompressedMatrix(SubsampleFrames(feats.Decompress(), -repeat, 0));
}

}  // namespace

bool FeatureRecord::IsIn(const std::string& directory) { return FileExists(RecordPath(directory)); }

std::optional<FeatureRecord> FeatureRecord::Read(const std::string& directory) {
  if (!IsIn(directory)) return {};
  FeatureRecord record;
  std::string layers;
  ReadVersionedConfig(RecordPath(directory), kFormatVersion, ListSettings(record, layers));
  for (const std::string_view field : Split(layers, ','))
    record.mix.layers.push_back(ParseNumber<int>(field).value_or(0));
  record.mix.weights = ReadObject<Matrix>(AsFileName(MixPath(directory)));
  if (record.mix.weights.rows() != std::ssize(record.mix.layers) || record.mix.layers.empty())
    throw Error("{} is damaged; remove its folder", RecordPath(directory));
  return record;
}

void FeatureRecord::Write(const std::string& directory) const {
  MakeDirectories(directory);
  FileGroup group;
  WriteObject(AsFileName(MixPath(directory)), true, mix.weights);
  FeatureRecord copy = *this;
  std::string layers = fmt::format("{}", fmt::join(mix.layers, ","));
  WriteVersionedConfig(RecordPath(directory), kFormatVersion, ListSettings(copy, layers));
  group.Commit(RecordPath(directory));
}

FeatureCache::FeatureCache(std::string directory, const FeatureRecord& record)
    : directory_(std::move(directory)) {
  const std::optional<FeatureRecord> old = FeatureRecord::Read(directory_);
  if (!old || old->signature != record.signature || old->device != record.device ||
      old->mix.layers != record.mix.layers) {
    std::error_code ignored;
    std::filesystem::remove_all(directory_, ignored);
    record.Write(directory_);
  }
  for (const char* set : {"/train", "/valid"}) MakeDirectories(directory_ + set);
}

TrainerPaths FeatureCache::WithCache(TrainerPaths paths, const std::string& directory) {
  paths.train_dir = directory + "/train";
  paths.valid_dir = directory + "/valid";
  paths.labels_rspecifier = "ark:" + directory + "/labels.txt";
  return paths;
}

std::string FeatureCache::PartStem(std::string_view set, size_t part) const {
  return fmt::format("{}/{}/part{}", directory_, set, part + 1);
}

bool FeatureCache::HasPart(std::string_view set, size_t part) const {
  return FileExists(PartStem(set, part) + ".txt") && FileExists(PartStem(set, part) + ".ark");
}

// Each line of a part's .txt file is a key, its offset in the archive, and its labels.
void FeatureCache::WritePart(std::string_view set, size_t part,
                             std::span<const EncodedExample> examples, int repeat) const {
  Output archive = Output::ToPath(PartStem(set, part) + ".ark");
  std::string index;
  for (const EncodedExample& example : examples) {
    archive.Write(example.key + ' ');
    index +=
        fmt::format("{} {} {}\n", example.key, archive.offset(), fmt::join(example.labels, " "));
    Codec<CompressedMatrix>::Write(archive, true, RepeatFrames(example.layers[0], repeat));
  }
  archive.SyncOnClose();
  archive.Close();
  // Synced too: an index that a crash had emptied would pass for a part with no examples.
  Output index_file = Output::ToPath(PartStem(set, part) + ".txt");
  index_file.Write(index);
  index_file.SyncOnClose();
  index_file.Close();
}

void FeatureCache::WriteIndexes() const {
  Output labels = Output::ToPath(directory_ + "/labels.txt");
  for (const char* set : {"train", "valid"}) {
    Output script = Output::ToPath(fmt::format("{}/{}/feats.scp", directory_, set));
    for (size_t part = 0; HasPart(set, part); ++part) {
      const std::string stem = PartStem(set, part);
      for (LineReader lines(Input::FromPath(stem + ".txt")); lines.Next();) {
        const auto [key, rest] = SplitKey(lines.line());
        const auto [offset, units] = SplitKey(rest);
        script.Write(fmt::format("{} {}.ark:{}\n", key, stem, offset));
        labels.Write(fmt::format("{} {}\n", key, units));
      }
    }
    script.Close();
  }
  labels.Close();
}

}  // namespace hearken
