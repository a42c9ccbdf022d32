#include "audio/audio-table.h"

#include "audio/wav.h"
#include "base/log.h"

namespace hearken {

Audio Codec<Audio>::Read(Input& input) { return AudioReader(input).ReadAll(); }

void Codec<Audio>::Write(Output& output, bool binary, const Audio& value) {
  if (!binary) throw Error("audio has no text form; remove ',t' from the output specifier");
  WriteWav(output, value);
}

void WarnCutShort(std::string_view key, int64_t samples) {
  LogWarning("{}: the audio is cut short or damaged; using the {} samples that could be read", key,
             samples);
}

}  // namespace hearken
