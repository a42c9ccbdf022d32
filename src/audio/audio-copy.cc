#include "audio/audio-copy.h"

#include "audio/audio-table.h"
#include "base/tally.h"
#include "table/table.h"

namespace hearken {
namespace {

// Empty if the audio can be used.
std::string_view FaultOf(const Audio& audio) {
  if (audio.samples.empty()) return "it has no samples";
  return AllFinite(audio.samples) ? "" : "its samples hold NaN or infinity";
}

}  // namespace

Audio ReadAudioFile(const std::string& name) {
  Input input(name);
  Audio audio = WithContext(input.name(), [&] { return Codec<Audio>::Read(input); });
  input.Close();
  if (const std::string_view fault = FaultOf(audio); !fault.empty()) {
    throw Error("{}: {}; check what made it", input.name(), fault);
  }
  if (audio.cut_short) WarnCutShort(input.name(), audio.length());
  return audio;
}

void CopyAudio(const std::string& in, const std::string& out) {
  if (IsTableSpecifier(in) != IsTableSpecifier(out)) {
    throw UsageError("one of '{}' and '{}' is a table; give both ark: or scp:, or neither", in,
                     out);
  }
  if (!IsTableSpecifier(in)) return WriteObject(out, true, ReadAudioFile(in));
  TableReader<Audio> reader(in);
  TableWriter<Audio> writer(out);
  Tally tally("recording");
  for (const auto& [key, audio] : reader) {
    if (const std::string_view fault = FaultOf(audio); !fault.empty()) {
      tally.Skip(key, fault);
      continue;
    }
    if (audio.cut_short) WarnCutShort(key, audio.length());
    writer.Write(key, audio);
    tally.Done();
  }
  tally.Finish(writer);
}

}  // namespace hearken
