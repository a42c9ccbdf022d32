#pragma once
#include <string>
#include <vector>

#include "base/options.h"
#include "feat/pretrained-frontends.h"
#include "matrix/encoder-ops.h"

namespace hearken {

enum class Architecture { kFastConformer, kWav2Vec2 };
constexpr std::string_view EnumNames(Architecture) { return "fastconformer wav2vec2"; }
constexpr std::string_view EnumNames(Nonlinearity) { return "none relu gelu silu"; }

// The sizes and variants of a pretrained encoder and its front end.
struct EncoderConfig {
  Architecture architecture = Architecture::kFastConformer;
  int sample_rate = 16000;
  int layers = 0;
  int width = 0;
  int heads = 0;
  int feed_forward = 0;
  int outputs = 0;
  int blank = 0;  // Its column in the original.
  Nonlinearity nonlinearity = Nonlinearity::kNone;
  float norm_epsilon = 1e-5F;

  struct FastConformer {
    LogMelOptions features;  // But for its rate.
    int kernel = 0;
    int subsampling = 0;  // A power of 2.
    int subsampling_channels = 0;
    int subsampling_kernel = 0;
  } conformer;

  struct Convolution {
    int channels;
    int kernel;
    int stride;
  };
  struct Wav2Vec2 {
    bool normalizes_audio = true;
    std::vector<Convolution> convolutions;
    Nonlinearity convolution_nonlinearity = Nonlinearity::kNone;
    bool norms_each_convolution = false;  // Otherwise only the first, and over time.
    bool norms_projection = true;
    int position_kernel = 0;
    int position_groups = 0;
    bool norms_position_input = false;
    bool norms_first = false;  // Before each block, and not after.
    int adapter = 0;           // The width of MMS's adapters; 0 for none.
  } wav2vec2;

  // Throws Error for sizes that do not fit each other, or that no model has.
  void Check() const;

  int frame_step() const;  // In samples.
  double frame_shift() const { return static_cast<double>(frame_step()) / sample_rate; }
};

// The settings of model.conf. The convolutions go through their text.
void RegisterEncoderSettings(EncoderConfig& config, std::string& convolutions, Options& options);
std::string FormatConvolutions(const std::vector<EncoderConfig::Convolution>& convolutions);
std::vector<EncoderConfig::Convolution> ParseConvolutions(std::string_view text);

}  // namespace hearken
