#include "audio/durations.h"

#include "audio/audio-table.h"
#include "base/tally.h"
#include "table/table.h"

namespace hearken {
namespace {

struct Length {
  int64_t samples;
  int sample_rate;
  bool cut_short;
};

}  // namespace

void WriteDurations(const std::string& audio_rspecifier, const std::string& wspecifier,
                    const RawAudioOptions& raw, bool always_decode) {
  TableReader<Length> lengths(
      audio_rspecifier, [always_decode, format = raw.Format()](Input& input) {
        AudioReader reader(input, {format});
        while (always_decode && reader.Read(kBlockValues).length() > 0) continue;
        return Length{reader.CountToEnd(), reader.sample_rate(), reader.cut_short()};
      });
  TableWriter<float> writer(wspecifier);
  Tally tally("recording");
  for (const auto& [key, length] : lengths) {
    if (length.cut_short) WarnCutShort(key, length.samples);
    if (length.samples == 0) {
      tally.Skip(key, "it has no samples");
    } else {
      writer.Write(key, static_cast<double>(length.samples) / length.sample_rate);
      tally.Done();
    }
  }
  tally.Finish(writer);
}

}  // namespace hearken
