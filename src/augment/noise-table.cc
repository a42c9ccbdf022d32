#include "augment/noise-table.h"

#include <algorithm>
#include <cmath>

#include "audio/audio-table.h"
#include "augment/signal.h"
#include "augment/sounds.h"
#include "base/tally.h"
#include "table/table.h"

namespace hearken {

void AddNoiseToTable(float snr, int seed, const std::string& audio_rspecifier,
                     const std::string& wspecifier) {
  constexpr float kFullScale = 32767;
  if (!(std::abs(snr) <= 200)) throw UsageError("--snr must be from -200 to 200");
  TableReader<Audio> reader(audio_rspecifier);
  TableWriter<Audio> writer(wspecifier);
  Tally tally;
  for (auto& [key, audio] : reader) {
    if (audio.cut_short) WarnCutShort(key, audio.length());
    Random random(DeriveSeed(seed, key));
    const auto deviation = static_cast<float>(std::sqrt(MeanPower(audio.samples))) * Gain(-snr);
    MixInto(WhiteNoise(audio.samples.size(), random), deviation, audio.samples);
    float peak = kFullScale;
    for (const float sample : audio.samples) peak = std::max(peak, std::abs(sample));
    Scale(kFullScale / peak, audio.samples);  // Clipping would add noise of its own.
    writer.Write(key, audio);
    tally.Done();
  }
  tally.Finish(writer);
}

}  // namespace hearken
