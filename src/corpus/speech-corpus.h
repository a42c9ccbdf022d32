#pragma once
#include <optional>
#include <string>
#include <vector>

#include "audio/mono-stream.h"
#include "text/text-rules.h"

// Recordings and their transcripts, in any of the layouts of docs/guides/train.md.
namespace hearken {

struct CorpusUtterance {
  // Unique, UTF-8, and without spaces or slashes: the audio file's stem where that is enough.
  // A Kaldi data directory keeps its own keys, which may hold slashes.
  std::string key;
  std::string speaker;  // One word; empty if unknown.

  std::string audio;          // A path, which is never run as a command.
  bool from_wav_scp = false;  // Then `audio` is one of Kaldi's extended file names instead.
  AudioSpan span;

  std::string raw_text;  // As typed.
  std::string text;      // Normalised: words with one space between them. Never empty.
  std::string where;     // The transcript's file, and its line if it has one, for messages.

  // For a Kaldi segment, an interval of a TextGrid or a cue of subtitles: the key of its recording,
  // which may have other utterances, and the seconds that the file says the recording lasts.
  std::string recording;
  double recording_seconds = 0;
  bool is_timed = false;
  bool is_cue = false;  // Its times say when to show it, and so are only near those of the speech.

  // For cues that are joined: the voice of each line of `raw_text`, which may be empty.
  std::vector<std::string> line_speakers = {};

  void AppendCue(std::string_view cue, const std::string& voice);
};

struct CorpusProblem {
  std::string kind;    // A phrase that all such problems share, such as "missing audio".
  std::string where;   // A file, and perhaps a line.
  std::string detail;  // What was found and what to do.
  bool left_out = true;
  // Whether an utterance is lost by it, unlike by a second copy or a cue of music. Then the key
  // that it would have had, if that is known, and the file from which such a key is made.
  bool is_failure = true;
  std::string key = {};
  std::string audio = {};
};

// What the commands that read recordings have in common.
struct AudioInputOptions {
  bool allow_commands = false;
  RawAudioOptions raw;

  void Register(Options& options);
};

struct CorpusOptions {
  TextRules rules = {};
  bool allow_commands = false;
  bool joins_cues = false;  // Subtitles are one transcript, and their times are not used.
};

struct SpeechCorpus {
  std::string layout;  // In words, such as "a Kaldi data directory".
  TextRules rules;  // Those applied, with a letter case in place of auto, and any language that was
                    // plain.
  std::vector<CorpusUtterance> utterances;  // The usable ones, in byte order of key.
  std::vector<CorpusProblem> problems;

  CorpusProblem& LeaveOut(std::string kind, std::string where, std::string detail);
  int64_t CountLeftOut() const;
};

// Finds the layout, and reads the transcripts. Audio files must exist but are not opened; see
// corpus/corpus-audio.h. Throws if `path` is not a corpus, but not if every utterance is left out.
SpeechCorpus ReadSpeechCorpus(const std::string& path, const CorpusOptions& options);

// By kind, and in each kind by file and line. The kinds are in the order of their first problems.
std::vector<std::vector<const CorpusProblem*>> GroupProblems(
    const std::vector<CorpusProblem>& problems);

// Warns of each kind of problem, with its count and its first `examples`; negative for all.
void LogProblems(const std::vector<CorpusProblem>& problems, int examples);

}  // namespace hearken
