#include "corpus/speech-corpus.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <map>
#include <set>

#include "base/log.h"
#include "base/strings.h"
#include "corpus/layouts.h"
#include "io/data-dir.h"
#include "io/file-name.h"
#include "io/files.h"
#include "text/unicode.h"

namespace hearken {
namespace {

// File names need not be UTF-8.
std::string AsOneWord(std::string_view name) {
  std::string word;
  while (!name.empty()) {
    const int length = Utf8CharacterLength(name);
    const bool plain =
        length > 1 || (length == 1 && name[0] > ' ' && name[0] != '/' && name[0] != 0x7F);
    word += plain ? name.substr(0, length) : "_";
    name.remove_prefix(std::max(length, 1));
  }
  return word;
}

// The stem; where that is shared, the folder and the stem; where that is too, with a number.
void AssignKeys(std::vector<CorpusUtterance>& utterances) {
  std::map<std::string, std::set<std::string>> folders_of_stem;
  for (CorpusUtterance& utterance : utterances) {
    const std::filesystem::path path(utterance.audio);
    utterance.key = AsOneWord(path.stem().string());
    folders_of_stem[utterance.key].insert(path.parent_path());
  }
  std::map<std::string, int> uses;
  for (CorpusUtterance& utterance : utterances) {
    if (folders_of_stem[utterance.key].size() > 1) {
      const auto folder =
          std::filesystem::absolute(utterance.audio).lexically_normal().parent_path();
      utterance.key = AsOneWord(folder.filename().string()) + "-" + utterance.key;
    }
    ++uses[utterance.key];
  }
  std::map<std::string, int> numbers;
  for (CorpusUtterance& utterance : utterances) {
    if (uses[utterance.key] == 1) continue;
    const std::string shared = utterance.key;
    while (uses.contains(utterance.key)) {
      utterance.key = fmt::format("{}-{:04}", shared, ++numbers[shared]);
    }
  }
}

std::string CommonCase(const std::vector<CorpusUtterance>& utterances, const TextRules& rules) {
  CaseSurvey survey;
  for (const CorpusUtterance& utterance : utterances) {
    const std::string text = rules.Apply(utterance.raw_text);
    for (const std::string_view word : SplitWords(text)) survey.Add(word);
    if (survey.result() == LetterCase::kLower) break;
  }
  return survey.result() == LetterCase::kUpper ? "upper" : "lower";
}

void Normalize(SpeechCorpus& corpus) {
  std::vector<CorpusUtterance> kept;
  for (CorpusUtterance& utterance : corpus.utterances) {
    utterance.speaker = AsOneWord(utterance.speaker);
    utterance.text = corpus.rules.Apply(utterance.raw_text);
    if (utterance.text.empty()) {
      corpus.LeaveOut("empty transcript", utterance.where, "it has no words");
      continue;
    }
    const std::vector<std::string_view> words = SplitWords(utterance.text);
    if (const auto word = std::ranges::find_if(words, HasDigitOrSign); word != words.end()) {
      corpus.problems.push_back(
          {"digits or signs", utterance.where,
           fmt::format("'{}' is taken letter by letter; write it as it was said", Printable(*word)),
           false});
    }
    kept.push_back(std::move(utterance));
  }
  corpus.utterances = std::move(kept);
}

double ParseSeconds(std::string_view text) {
  std::string number(text);
  std::ranges::replace(number, ',', '.');
  const std::optional<double> seconds = ParseNumber<double>(number);
  if (!seconds || !(*seconds >= 0 && *seconds < 1e7)) {
    throw Error("'{}' is not a time; write seconds, as in 12.5", Printable(text));
  }
  return *seconds;
}

// Returns the key of the recording.
std::string ApplySegment(const DataFile::Line& line, CorpusUtterance& utterance) {
  const std::vector<std::string_view> fields = SplitWords(line.value);
  if (fields.size() != 3 && fields.size() != 4) {
    throw Error("expected 'utterance recording start end [channel]'");
  }
  SetSpan(fields[1], ParseNumber<double>(fields[2]) == -1 ? "" : fields[2], utterance);
  if (fields.size() == 4) {
    utterance.channel = ParseNumber<int>(fields[3]);
    if (!utterance.channel) throw Error("'{}' is not a channel", Printable(fields[3]));
  }
  return std::string(fields[0]);
}

}  // namespace

void SetSpan(std::string_view start, std::string_view end, CorpusUtterance& utterance) {
  if (!start.empty()) utterance.start = ParseSeconds(start);
  if (end.empty()) return;
  utterance.end = ParseSeconds(end);
  if (utterance.end <= utterance.start) throw Error("it ends at {} s, not after its start", end);
}

SpeechCorpus ReadKaldiLayout(const std::string& directory) {
  const DataDir dir(directory);
  const auto read_if_there = [&](const std::string& name) {
    return FileExists(dir.PathOf(name)) ? dir.ReadFile(name) : DataFile();
  };
  const DataFile text = dir.ReadFile("text");
  const DataFile recordings = dir.ReadFile("wav.scp");
  const DataFile segments = read_if_there("segments");
  const DataFile speakers = read_if_there("utt2spk");

  SpeechCorpus corpus;
  corpus.layout = "a Kaldi data directory";
  for (const DataFile::Line& line : text.lines) {
    CorpusUtterance utterance;
    utterance.key = line.key;
    utterance.raw_text = line.value;
    utterance.where = text.Where(line);
    if (text.Find(line.key) != &line) {
      corpus.LeaveOut("duplicate key", utterance.where,
                      utterance.key + " is on an earlier line too");
      continue;
    }
    const DataFile::Line* speaker = speakers.Find(line.key);
    if (speaker != nullptr && speaker->value != line.key) utterance.speaker = speaker->value;
    std::string recording_key = utterance.key;
    if (const DataFile::Line* segment = segments.Find(line.key)) {
      try {
        recording_key = ApplySegment(*segment, utterance);
      } catch (const Error& error) {
        corpus.LeaveOut("bad times", segments.Where(*segment), error.what());
        continue;
      }
    }
    const DataFile::Line* recording = recordings.Find(recording_key);
    if (recording == nullptr || recording->value.empty() || recording->value == "-") {
      corpus.LeaveOut("missing audio", utterance.where,
                      fmt::format("{} has no file for {}", recordings.path, recording_key));
      continue;
    }
    const FileName name = FileName::ForInput(recording->value);
    WithContext(recordings.Where(*recording), [&] { RequireAllowedInScript(name); });
    if (name.kind == FileName::Kind::kPath && !FileExists(name.text)) {
      corpus.LeaveOut("missing audio", recordings.Where(*recording), name.text + " does not exist");
      continue;
    }
    utterance.audio = recording->value;
    utterance.from_wav_scp = true;
    corpus.utterances.push_back(std::move(utterance));
  }
  const DataFile& listed = segments.lines.empty() ? recordings : segments;
  for (const DataFile::Line& line : listed.lines) {
    if (text.Find(line.key) != nullptr) continue;
    corpus.LeaveOut("missing transcript", listed.Where(line),
                    fmt::format("{} is not in {}", line.key, text.path));
  }
  return corpus;
}

void SpeechCorpus::LeaveOut(std::string kind, std::string where, std::string detail) {
  problems.push_back({std::move(kind), std::move(where), std::move(detail)});
}

SpeechCorpus ReadSpeechCorpus(const std::string& path, const TextRules& rules) {
  rules.Check();
  if (!FileExists(path)) {
    throw Error("{} does not exist; name a folder of recordings, or a table that lists them", path);
  }
  const bool is_kaldi = FileExists(path + "/wav.scp");
  SpeechCorpus corpus = is_kaldi            ? ReadKaldiLayout(path)
                        : IsDirectory(path) ? ReadFolderLayout(path)
                                            : ReadManifestLayout(path);
  if (!is_kaldi) AssignKeys(corpus.utterances);
  std::ranges::sort(corpus.utterances, {}, &CorpusUtterance::key);
  corpus.rules = rules;
  if (rules.letter_case == "auto") corpus.rules.letter_case = CommonCase(corpus.utterances, rules);
  Normalize(corpus);
  return corpus;
}

void LogProblems(const std::vector<CorpusProblem>& problems, int examples) {
  std::map<std::string, std::vector<const CorpusProblem*>> by_kind;
  for (const CorpusProblem& problem : problems) by_kind[problem.kind].push_back(&problem);
  for (const auto& [kind, list] : by_kind) {
    LogWarning("{}: {}, {}", kind, list.size(), list[0]->left_out ? "left out" : "kept");
    const size_t shown = std::min<size_t>(list.size(), examples);
    for (size_t i = 0; i < shown; ++i) LogInfo("  {}: {}", list[i]->where, list[i]->detail);
    if (shown < list.size()) LogInfo("  and {} more", list.size() - shown);
  }
}

}  // namespace hearken
