#pragma once
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "audio/pcm.h"
#include "base/options.h"
#include "feat/feature-writer.h"
#include "feat/spectral/fbank.h"
#include "feat/spectral/framing.h"
#include "matrix/matrix.h"

namespace hearken {

enum class FeatureFormat { kKaldi, kHtk };
constexpr std::string_view EnumNames(FeatureFormat) { return "kaldi htk"; }

// What the tools that turn audio into features have in common.
struct ExtractionOptions {
  int channel = -1;
  float min_duration = 0;  // Seconds.
  double speed = 1;
  bool allow_downsample = false;
  bool allow_upsample = false;
  float vtln_warp = 1;
  std::string vtln_map;
  std::string utt2spk;
  bool subtract_mean = false;
  FeatureFormat output_format = FeatureFormat::kKaldi;
  std::string durations_wspecifier;
  int max_feature_vectors = -1;  // Unused.
  RawAudioOptions raw;
  FeatureWriterOptions writer;

  void Register(Options& options);
  void RegisterForMel(Options& options);  // Also VTLN, mean subtraction and HTK output.
  void Check() const;                     // Throws UsageError.
};

// One kind of feature.
struct FeatureKind {
  FrameOptions frame;
  uint16_t htk_kind;
  std::function<Matrix(std::span<const float> samples, uint64_t dither_seed, float warp)> compute;
};

// Computes features for a table of audio. Utterances that give none are named and skipped.
void ExtractFeatures(const FeatureKind& kind, const ExtractionOptions& options,
                     const std::string& audio_rspecifier, const std::string& feats_wspecifier);

// An option file of compute-fbank-feats.
struct FbankConfig {
  static FbankConfig Read(const std::string& path);

  FbankOptions features;
  ExtractionOptions extraction;
};

}  // namespace hearken
