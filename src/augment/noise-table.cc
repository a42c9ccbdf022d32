#include "augment/noise-table.h"

#include <algorithm>
#include <cmath>

#include "audio/audio-copy.h"
#include "augment/signal.h"
#include "augment/sounds.h"
#include "base/error.h"

namespace hearken {

void AddNoiseToTable(float snr, int seed, const std::string& audio_rspecifier,
                     const std::string& wspecifier) {
  constexpr float kFullScale = 32767;
  if (!(std::abs(snr) <= 200)) throw UsageError("--snr must be from -200 to 200");
  MapAudio(audio_rspecifier, wspecifier, [&](const std::string& key, Audio& audio) {
    Random random(DeriveSeed(seed, key));
    const auto deviation = static_cast<float>(std::sqrt(MeanPower(audio.samples))) * Gain(-snr);
    MixInto(WhiteNoise(audio.samples.size(), random), deviation, audio.samples);
    float peak = kFullScale;
    for (const float sample : audio.samples) peak = std::max(peak, std::abs(sample));
    Scale(kFullScale / peak, audio.samples);  // Clipping would add noise of its own.
  });
}

}  // namespace hearken
