#pragma once

#include <span>
#include <string>

#include "train/frozen/encoder-examples.h"
#include "train/trainer.h"

namespace hearken {

// Features on disk, as Kaldi archives with their labels, in train/ and valid/ of a directory. They
// are written in parts, so that a run which is stopped goes on from the last.
class FeatureCache {
 public:
  // Whatever was cached under another `signature`, which has no line end, is removed.
  FeatureCache(std::string directory, std::string signature);

  // Of the cache in that directory; empty if there is none.
  static std::string ReadSignature(const std::string& directory);
  // `paths`, with the cache's features and labels.
  static TrainerPaths WithCache(TrainerPaths paths, const std::string& directory);

  // That of the cached features; it has no layers until it is set.
  const LayerMix& mix() const { return mix_; }
  void SetMix(LayerMix mix);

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
  std::string signature_;
  LayerMix mix_;
};

}  // namespace hearken
