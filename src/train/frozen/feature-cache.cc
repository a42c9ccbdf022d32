#include "train/frozen/feature-cache.h"

#include <fmt/format.h>

#include <filesystem>
#include <utility>

#include "base/strings.h"
#include "feat/transform/frames.h"
#include "io/file-name.h"
#include "io/files.h"
#include "io/line-reader.h"
#include "table/script-file.h"

namespace hearken {
namespace {

// The signature on one line, and the layers on the next.
std::string ContentsPath(const std::string& directory) { return directory + "/contents.txt"; }

std::string MixPath(const std::string& directory) { return directory + "/layers.mat"; }

CompressedMatrix RepeatFrames(const CompressedMatrix& feats, int repeat) {
  return repeat == 1 ? feats : CompressedMatrix(SubsampleFrames(feats.Decompress(), -repeat, 0));
}

}  // namespace

FeatureCache::FeatureCache(std::string directory, std::string signature)
    : directory_(std::move(directory)), signature_(std::move(signature)) {
  if (ReadSignature(directory_) == signature_) {
    const std::string contents = ReadOwnFile(ContentsPath(directory_));
    for (const std::string_view field :
         SplitWords(std::string_view{contents}.substr(signature_.size())))
      mix_.layers.push_back(ParseNumber<int>(field).value_or(0));
    mix_.weights = ReadObject<Matrix>(AsFileName(MixPath(directory_)));
  } else {
    std::error_code ignored;
    std::filesystem::remove_all(directory_, ignored);
  }
  for (const char* set : {"/train", "/valid"}) MakeDirectories(directory_ + set);
}

std::string FeatureCache::ReadSignature(const std::string& directory) {
  if (!FileExists(ContentsPath(directory))) return "";
  const std::string contents = ReadOwnFile(ContentsPath(directory));
  return contents.substr(0, contents.find('\n'));
}

TrainerPaths FeatureCache::WithCache(TrainerPaths paths, const std::string& directory) {
  paths.train_dir = directory + "/train";
  paths.valid_dir = directory + "/valid";
  paths.labels_rspecifier = "ark:" + directory + "/labels.txt";
  return paths;
}

void FeatureCache::SetMix(LayerMix mix) {
  mix_ = std::move(mix);
  WriteObject(AsFileName(MixPath(directory_)), true, mix_.weights);
  WriteFile(ContentsPath(directory_),
            fmt::format("{}\n{}\n", signature_, fmt::join(mix_.layers, " ")));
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
  WriteFile(PartStem(set, part) + ".txt", index);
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
