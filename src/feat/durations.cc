#include "feat/durations.h"

#include <optional>

#include "audio/audio.h"
#include "audio/wav.h"
#include "base/tally.h"
#include "io/table.h"

namespace hearken {
namespace {

template <bool kAlwaysDecode>
struct Measured {
  double duration;
  Audio audio;  // Empty if the header was enough.
};

}  // namespace

template <bool kAlwaysDecode>
struct Codec<Measured<kAlwaysDecode>> {
  static Measured<kAlwaysDecode> Read(Input& input) {
    const std::optional<double> duration = kAlwaysDecode ? std::nullopt : PeekWavDuration(input);
    if (duration) return {*duration, {}};
    Audio audio = Codec<Audio>::Read(input);
    return {audio.duration(), std::move(audio)};
  }
};

namespace {

template <bool kAlwaysDecode>
void Measure(const std::string& audio_rspecifier, const std::string& wspecifier) {
  TableReader<Measured<kAlwaysDecode>> reader(audio_rspecifier);
  TableWriter<float> writer(wspecifier);
  Tally tally("recording");
  for (const auto& entry : reader) {
    WithContext(reader.Where(),
                [&] { CheckExtent(entry.value.audio, entry.key, audio_rspecifier); });
    if (entry.value.duration == 0) {
      tally.Skip(entry.key, "it has no samples");
    } else {
      writer.Write(entry.key, entry.value.duration);
      tally.Done();
    }
  }
  tally.Finish(writer);
}

}  // namespace

void WriteDurations(const std::string& audio_rspecifier, const std::string& wspecifier,
                    bool always_decode) {
  (always_decode ? Measure<true> : Measure<false>)(audio_rspecifier, wspecifier);
}

}  // namespace hearken
