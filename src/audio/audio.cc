#include "audio/audio.h"

#include "audio/sound-file.h"
#include "audio/sphere.h"
#include "audio/wav.h"
#include "base/log.h"
#include "io/limits.h"
#include "io/specifier.h"

namespace hearken {

Audio Audio::Excerpt(int channel, int64_t begin, int64_t end) const {
  HEARKEN_CHECK(begin >= 0 && begin <= end && end <= length());
  if (channel < 0 || channel >= channels) {
    throw Error("there is no channel {}: the audio has {} channel{}, numbered from 0", channel,
                channels, channels == 1 ? "" : "s");
  }
  Audio excerpt{.sample_rate = sample_rate, .samples = std::vector<float>(end - begin)};
  for (int64_t i = begin; i < end; ++i) {
    excerpt.samples[i - begin] = samples[i * channels + channel];
  }
  return excerpt;
}

Audio Codec<Audio>::Read(Input& input) {
  if (StartsWav(input)) return ReadWav(input);
  const std::string bytes = ReadAllWithin(input, kLargestAudioFile);
  Audio audio = IsShortenedSphere(bytes) ? DecodeWithSph2pipe(bytes) : DecodeSoundFile(bytes);
  audio.from_wav = false;
  return audio;
}

void Codec<Audio>::Write(Output& output, bool binary, const Audio& value) {
  if (!binary) throw Error("audio has no text form; remove ',t' from the output specifier");
  WriteWav(output, value);
}

void CheckExtent(const Audio& audio, std::string_view key, std::string_view rspecifier) {
  if (ReadSpecifier::Parse(rspecifier).is_script) {
    if (!audio.cut_short) return;
    LogWarning("{}: the audio is cut short or damaged; using the first {} samples", key,
               audio.length());
  } else if (!audio.from_wav) {
    throw Error("only WAV can be stored in an archive; list other audio in an scp file");
  } else if (audio.cut_short) {
    throw Error("the archive is cut short after {} samples of this audio; make it again",
                audio.length());
  }
}

}  // namespace hearken
