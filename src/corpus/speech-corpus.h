#pragma once
#include <optional>
#include <string>
#include <vector>

#include "text/text-rules.h"

// Recordings and their transcripts, in any of the layouts of docs/your-own-corpus.md.
namespace hearken {

struct CorpusUtterance {
  // Unique, UTF-8, and without spaces or slashes: the audio file's stem where that is enough.
  // A Kaldi data directory keeps its own keys, which may hold slashes.
  std::string key;
  std::string speaker;  // One word; empty if unknown.

  std::string audio;           // A path, which is never run as a command.
  bool from_wav_scp = false;   // Then `audio` is one of Kaldi's extended file names instead.
  double start = 0;            // Seconds into the recording.
  std::optional<double> end;   // Nothing for the recording's end.
  std::optional<int> channel;  // Nothing for the mean of all.

  std::string raw_text;  // As typed.
  std::string text;      // Normalised: words with one space between them. Never empty.
  std::string where;     // The transcript's file, and its line if it has one, for messages.
};

struct CorpusProblem {
  std::string kind;    // A phrase that all such problems share, such as "missing audio".
  std::string where;   // A file, and perhaps a line.
  std::string detail;  // What was found and what to do.
  bool left_out = true;
};

struct SpeechCorpus {
  std::string layout;                       // In words, such as "a Kaldi data directory".
  TextRules rules;                          // Those applied, with a letter case in place of auto.
  std::vector<CorpusUtterance> utterances;  // The usable ones, in byte order of key.
  std::vector<CorpusProblem> problems;

  void LeaveOut(std::string kind, std::string where, std::string detail);
};

// Finds the layout, and reads the transcripts. Audio files must exist but are not opened; see
// corpus/corpus-audio.h. Throws if `path` is not a corpus, but not if every utterance is left out.
SpeechCorpus ReadSpeechCorpus(const std::string& path, const TextRules& rules);

// Warns of each kind of problem, with its count and its first `examples`; negative for all.
void LogProblems(const std::vector<CorpusProblem>& problems, int examples);

}  // namespace hearken
