#include "feat/audio.h"

#include "base/log.h"
#include "feat/sound-file.h"
#include "feat/wav.h"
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
  return StartsWav(input) ? ReadWav(input) : DecodeSoundFile(input.ReadAll());
}

void Codec<Audio>::Write(Output& output, bool binary, const Audio& value) {
  if (!binary) throw Error("audio has no text form; remove ',t' from the output specifier");
  WriteWav(output, value);
}

void CheckExtent(const Audio& audio, std::string_view key, std::string_view rspecifier) {
  if (audio.extent == Audio::Extent::kAsDeclared) return;
  const bool in_archive = !ReadSpecifier::Parse(rspecifier).is_script;
  if (audio.extent == Audio::Extent::kCutShort) {
    if (in_archive) {
      throw Error("the archive is cut short after {} samples of this audio; make it again",
                  audio.length());
    }
    LogWarning("{}: the audio is cut short or damaged; using the first {} samples", key,
               audio.length());
  } else if (in_archive) {
    LogWarning(
        "{}: this is not a WAV with its size in the header, so it takes up the rest of the "
        "archive; list such audio in an scp file",
        key);
  }
}

}  // namespace hearken
