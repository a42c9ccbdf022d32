#include "commands/train/training-data.h"

#include <algorithm>
#include <filesystem>
#include <map>

#include "base/strings.h"
#include "datadir/data-dir.h"
#include "io/files.h"
#include "io/media-type.h"

namespace hearken {
namespace {

// A name that Kaldi's rules could take for a command or an offset is read through cat.
std::string WavScpValue(const CorpusUtterance& utterance) {
  if (utterance.from_wav_scp) return utterance.audio;
  std::string path = std::filesystem::absolute(utterance.audio).lexically_normal();
  std::string escaped;
  bool plain =
      std::isalpha(static_cast<unsigned char>(path.back())) != 0 || HasAudioExtension(path);
  for (std::string_view rest = path; !rest.empty();) {
    const int length = Utf8CharacterLength(rest);
    const bool is_text = length > 1 || (length == 1 && rest[0] >= ' ');
    plain &= is_text;
    escaped += is_text && rest[0] != '\'' && rest[0] != '\\'
                   ? std::string(rest.substr(0, length))
                   : fmt::format("\\x{:02x}", static_cast<unsigned char>(rest[0]));
    rest.remove_prefix(std::max(length, 1));
  }
  return plain ? path : fmt::format("cat $'{}' |", escaped);
}

}  // namespace

void WriteKaldiData(std::span<const CorpusUtterance> utterances, const std::string& directory) {
  const bool has_segments = std::ranges::any_of(utterances, [](const CorpusUtterance& utterance) {
    return !utterance.span.is_whole() || utterance.span.channel;
  });
  DataDir dir(directory);
  const auto add = [&](const char* name, const auto& value_of) {
    DataFile file;
    file.name = name;
    for (const CorpusUtterance& utterance : utterances) {
      file.Append(utterance.key, value_of(utterance));
    }
    file.Sort();
    dir.Add(std::move(file));
  };
  const auto recording_of = [&](const CorpusUtterance& u) -> const std::string& {
    return has_segments && !u.recording.empty() ? u.recording : u.key;
  };
  std::map<std::string_view, const CorpusUtterance*> recordings;
  for (const CorpusUtterance& utterance : utterances)
    recordings.emplace(recording_of(utterance), &utterance);
  DataFile script;
  script.name = "wav.scp";
  for (const auto& [key, utterance] : recordings) script.Append(key, WavScpValue(*utterance));
  dir.Add(std::move(script));
  add("text", [](const CorpusUtterance& u) { return u.text; });
  add("utt2spk", [](const CorpusUtterance& u) { return u.speaker.empty() ? u.key : u.speaker; });
  if (has_segments) {
    add("segments", [&](const CorpusUtterance& u) {
      return fmt::format("{} {} {}{}", recording_of(u), u.span.start, u.span.end.value_or(-1),
                         u.span.channel ? fmt::format(" {}", *u.span.channel) : "");
    });
  }
  dir.Write(directory);
}

}  // namespace hearken
