#pragma once
#include <functional>
#include <string>
#include <string_view>

#include "corpus/speech-corpus.h"
#include "io/input.h"

// The readers behind ReadSpeechCorpus. They leave the text raw, and all but the first leave the
// keys empty.
namespace hearken {

SpeechCorpus ReadKaldiLayout(const std::string& directory);

// Same-named transcripts or LibriSpeech's; with neither, the table that the folder holds.
SpeechCorpus ReadFolderLayout(const std::string& directory);

// CSV, TSV or JSON lines, known by its content.
SpeechCorpus ReadManifestLayout(const std::string& path);

// The same without the file system. `find_audio` gives the path that a cell stands for, or nothing.
SpeechCorpus ParseManifest(Input input,
                           std::function<std::string(std::string_view cell)> find_audio);

inline constexpr std::string_view kAudioExtensions[] = {".wav",  ".flac", ".mp3", ".ogg",
                                                        ".opus", ".oga",  ".sph", ".aiff",
                                                        ".aif",  ".au",   ".caf", ".m4a"};

// With its dot, and in lower case.
std::string ExtensionOf(const std::string& path);
bool HasAudioExtension(const std::string& path);

// Sets the utterance's span from seconds as text; either may be empty. Throws Error.
void SetSpan(std::string_view start, std::string_view end, CorpusUtterance& utterance);

}  // namespace hearken
