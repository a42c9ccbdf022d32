#pragma once

#include <optional>
#include <span>
#include <string>

#include "train/frozen/encoder-examples.h"
#include "train/trainer.h"

namespace hearken {

// How cached features were made: features.conf and layers.mat. The cache has a copy, and so has the
// run that trained on it.
struct FeatureRecord {
  std::string signature;  // Of the encoder, the audio and the augmentation, in one line.
  std::string device;     // As EncoderDevice::Name gives it. Each device rounds in its own way.
  LayerMix mix;

  static bool IsIn(const std::string& directory);
  static std::optional<FeatureRecord> Read(const std::string& directory);
  void Write(const std::string& directory) const;
};

// Features on disk, as Kaldi archives with their labels, in train/ and valid/ of a directory. They
// are written in parts, so that a run which is stopped goes on from the last.
class FeatureCache {
 public:
  // Whatever was cached under another record is removed.
  FeatureCache(std::string directory, const FeatureRecord& record);

  // `paths`, with the cache's features and labels.
  static TrainerPaths WithCache(TrainerPaths paths, const std::string& directory);

  // `set` is train or valid, and its parts count from 0.
  bool HasPart(std::string_view set, size_t part) const;
  // The examples have their layers mixed. Each frame is written `repeat` times.
  void WritePart(std::string_view set, size_t part, std::span<const EncodedExample> examples,
                 int repeat) const;
  // Gathers the parts' indexes and labels, for where the directory is now.
  void WriteIndexes() const;

 private:
  std::string PartStem(std::string_view set, size_t part) const;

  std::string directory_;
};

}  // namespace hearken
