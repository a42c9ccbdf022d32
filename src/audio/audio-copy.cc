#include "audio/audio-copy.h"

#include "audio/audio-table.h"
#include "base/tally.h"
#include "table/copy.h"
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
  if (AreTables(in, out)) return MapAudio(in, out, [](const std::string&, Audio&) {});
  WriteObject(out, true, ReadAudioFile(in));
}

void MapAudio(const std::string& in, const std::string& out,
              const std::function<void(const std::string& key, Audio& audio)>& change) {
  TableReader<Audio> reader(in);
  TableWriter<Audio> writer(out);
  Tally tally("recording");
  for (auto& [key, audio] : reader) {
    if (const std::string_view fault = FaultOf(audio); !fault.empty()) {
      tally.Skip(key, fault);
      continue;
    }
    if (audio.cut_short) WarnCutShort(key, audio.length());
    change(key, audio);
    writer.Write(key, audio);
    tally.Done();
  }
  tally.Finish(writer);
}

}  // namespace hearken
