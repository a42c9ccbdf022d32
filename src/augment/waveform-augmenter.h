#pragma once
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "audio/resample.h"
#include "augment/signal.h"
#include "base/options.h"

namespace hearken {

// Each share is that of the examples which get the treatment.
struct WaveformOptions {
  float join_share = 0.15F;
  float pad_share = 0.5F;
  float noise_share = 0.4F;
  float min_snr = 3;  // dB.
  float reverb_share = 0.15F;
  float band_limit_share = 0.12F;
  float non_speech_share = 0.25F;

  static WaveformOptions None() { return {0, 0, 0, WaveformOptions().min_snr, 0, 0, 0}; }

  void Register(Options& options);
  void Check() const;  // Throws UsageError.
};

// Recordings at one rate, which any thread may read.
struct Recordings {
  int count = 0;
  std::function<Samples(int index)> read = {};
};

// Makes training audio of a corpus's utterances. All that it draws comes from the `random` that it
// is given. Threads may share it.
class WaveformAugmenter {
 public:
  // `noises` are the user's own, and may be none.
  WaveformAugmenter(const WaveformOptions& options, std::span<const double> speeds, int rate,
                    Recordings speech, Recordings noises);

  struct Speech {
    Samples samples;
    std::vector<int> utterances;  // Those that are said in it, in order.
  };
  // The utterance, perhaps followed by others.
  Speech Augment(int utterance, Random& random) const;

  // Sound with no words, or most often nothing.
  std::optional<Samples> DrawNonSpeech(Random& random) const;

 private:
  Samples ReadSpeech(int utterance, Random& random) const;
  Speech Join(int utterance, Random& random) const;
  void Pad(double power, Random& random, Samples& samples) const;
  Samples Babble(size_t length, Random& random) const;
  Samples UserNoise(size_t length, Random& random) const;
  void Distort(double power, Random& random, Samples& samples) const;

  WaveformOptions options_;
  std::vector<std::optional<SincResampler>> speeds_;  // Nothing for the original speed.
  int rate_;
  Recordings speech_;
  Recordings noises_;
};

}  // namespace hearken
