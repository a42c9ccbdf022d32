#pragma once
#include <functional>
#include <string>
#include <string_view>

#include "corpus/speech-corpus.h"
#include "io/input.h"

// The readers behind ReadSpeechCorpus. They leave the text raw, and the keys empty unless the
// corpus has its own.
namespace hearken {

SpeechCorpus ReadKaldiLayout(const std::string& directory, bool allow_commands);

// The utterances of a wav.scp, by extended file name, with no text. `segments` may be empty.
SpeechCorpus ListKaldiAudio(const std::string& wav_scp, const std::string& segments,
                            bool allow_commands);

// Same-named transcripts or LibriSpeech's; with neither, the table that the folder holds.
SpeechCorpus ReadFolderLayout(const std::string& directory, const CorpusOptions& options);

// CSV, TSV or JSON lines, known by its content.
SpeechCorpus ReadManifestLayout(const std::string& path, bool allow_commands);

// What a manifest's reader needs of the file system.
struct ManifestFiles {
  // The path that a cell stands for, or nothing.
  std::function<std::string(std::string_view cell)> find_audio;
  // The text of lhotse's other manifest: with "recordings" for "supervisions" in the name. Throws
  // Error.
  std::function<std::string()> read_recordings;
  std::string folder = {};  // The manifest's, with a final slash unless it is empty.
  bool allow_commands = false;
};

// As UTF-8, with '\n' at the end of each line. Blank lines stay.
std::string ReadTypedText(Input input);

// Both take such a text; `path` is for messages.
SpeechCorpus ParseTable(const std::string& path, std::string_view text, const ManifestFiles& files);
SpeechCorpus ParseJsonLines(const std::string& path, std::string_view text,
                            const ManifestFiles& files);

// Throws an Error that shows the command and the option.
[[noreturn]] void RefuseCommand(std::string_view where, std::string_view command);

}  // namespace hearken
