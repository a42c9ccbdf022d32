#include "corpus/speech-corpus.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "base/input-record.h"
#include "base/log.h"
#include "base/strings.h"
#include "corpus/layouts.h"
#include "io/files.h"
#include "text/language.h"
#include "text/number-speller.h"
#include "text/punctuation.h"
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

struct Unnamed {
  const std::string* audio;
  std::string* key;
};

// The stem; where that is shared, the folder and the stem; where that is too, with a number.
void NameByPath(std::span<const Unnamed> items) {
  std::map<std::string, std::set<std::string>> folders_of_stem;
  for (const auto& [audio, key] : items) {
    const std::filesystem::path path(*audio);
    *key = AsOneWord(path.stem().string());
    folders_of_stem[*key].insert(path.parent_path());
  }
  std::map<std::string, int> uses;
  for (const auto& [audio, key] : items) {
    if (folders_of_stem[*key].size() > 1) {
      const auto folder = std::filesystem::absolute(*audio).lexically_normal().parent_path();
      *key = AsOneWord(folder.filename().string()) + "-" + *key;
    }
    ++uses[*key];
  }
  std::map<std::string, int> numbers;
  for (const auto& [audio, key] : items) {
    if (uses[*key] == 1) continue;
    const std::string shared = *key;
    while (uses.contains(*key)) *key = fmt::format("{}-{:04}", shared, ++numbers[shared]);
  }
}

// What was left out is named too, so that no key depends on whether another utterance is usable.
void AssignKeys(SpeechCorpus& corpus) {
  std::vector<Unnamed> items;
  const CorpusUtterance* last = nullptr;
  for (CorpusUtterance& utterance : corpus.utterances) {
    utterance.key = AsOneWord(utterance.key);
    if (!utterance.is_timed && utterance.key.empty())
      items.push_back({&utterance.audio, &utterance.key});
    if (utterance.is_timed && (last == nullptr || last->audio != utterance.audio))
      items.push_back({&utterance.audio, &utterance.recording});
    last = &utterance;
  }
  for (CorpusProblem& problem : corpus.problems) {
    if (problem.key.empty() && !problem.audio.empty())
      items.push_back({&problem.audio, &problem.key});
  }
  NameByPath(items);

  std::set<std::string> taken;
  for (CorpusUtterance& utterance : corpus.utterances) {
    if (!utterance.is_timed && !taken.insert(utterance.key).second) {
      throw Error("{}: the key {} is on an earlier line too; remove or rename one", utterance.where,
                  utterance.key);
    }
  }
  int number = 0;
  for (CorpusUtterance& utterance : corpus.utterances) {
    if (!utterance.is_timed) continue;
    number = utterance.recording.empty() ? number : 0;
    if (utterance.recording.empty()) utterance.recording = last->recording;
    do {
      utterance.key = fmt::format("{}-{:04}", utterance.recording, ++number);
    } while (!taken.insert(utterance.key).second);
    last = &utterance;
  }
}

std::string FindLanguage(const std::vector<CorpusUtterance>& utterances) {
  LanguageSurvey survey;
  for (const CorpusUtterance& utterance : utterances) {
    for (const std::string_view word : SplitText(utterance.raw_text)) survey.AddWord(word);
  }
  if (!survey.result().empty())
    LogInfo("going by its letters, the text is taken as --language={}", survey.result());
  return survey.result();
}

CaseRule CommonCase(const std::vector<CorpusUtterance>& utterances, const TextRules& rules) {
  TextRules as_typed = rules;
  as_typed.language.clear();  // Spelled numbers are in lower case.
  CaseSurvey survey;
  for (const CorpusUtterance& utterance : utterances) {
    const std::string text = as_typed.Apply(utterance.raw_text);
    for (const std::string_view word : SplitWords(text)) survey.Add(word);
    if (survey.result() == LetterCase::kLower) break;
  }
  return survey.result() == LetterCase::kUpper ? CaseRule::kUpper : CaseRule::kLower;
}

void Normalize(SpeechCorpus& corpus) {
  std::vector<CorpusUtterance> kept;
  for (CorpusUtterance& utterance : corpus.utterances) {
    utterance.speaker = AsOneWord(utterance.speaker);
    utterance.text = corpus.rules.Apply(utterance.raw_text);
    if (utterance.text.empty()) {
      CorpusProblem& problem =
          corpus.LeaveOut("empty transcript", utterance.where, "it has no words");
      problem.key = utterance.key;
      problem.is_failure = !utterance.is_timed;
      continue;
    }
    const std::vector<std::string_view> words = SplitWords(utterance.text);
    if (const auto word = std::ranges::find_if(words, HasDigitOrSign); word != words.end()) {
      corpus.problems.push_back(
          {"digits or signs", utterance.where,
           fmt::format(
               "'{}' has a digit or sign that is not spelled out; {}write it as it was said",
               Printable(*word),
               corpus.rules.language.empty() &&
                       std::ranges::any_of(DecodeUtf8(*word), IsDecimalDigit)
                   ? "give --language, or "
                   : ""),
           false});
    }
    kept.push_back(std::move(utterance));
  }
  corpus.utterances = std::move(kept);
}

std::pair<std::string_view, int64_t> FileAndLine(std::string_view where) {
  const size_t colon = where.rfind(':');
  const auto line = ParseNumber<int64_t>(where.substr(colon + 1));
  return {line ? where.substr(0, colon) : where, line.value_or(0)};
}

}  // namespace

void AudioInputOptions::Register(Options& options) {
  options.Add("allow-commands", &allow_commands,
              "Run the shell commands that a wav.scp or manifest has in place of files. They run "
              "with your permissions, so read them first.");
  raw.Register(options);
}

void CorpusUtterance::AppendCue(std::string_view cue, const std::string& voice) {
  raw_text += cue;
  raw_text += '\n';
  line_speakers.insert(line_speakers.end(), std::ranges::count(cue, '\n') + 1, AsOneWord(voice));
}

int64_t SpeechCorpus::CountLeftOut() const {
  return std::ranges::count(problems, true, &CorpusProblem::left_out);
}

CorpusProblem& SpeechCorpus::LeaveOut(std::string kind, std::string where, std::string detail) {
  return problems.emplace_back(CorpusProblem{std::move(kind), std::move(where), std::move(detail)});
}

SpeechCorpus ReadSpeechCorpus(const std::string& path, const CorpusOptions& options) {
  options.rules.Check();
  if (!FileExists(path)) {
    throw Error("{} does not exist; name a folder of recordings, or a table that lists them", path);
  }
  const bool is_kaldi = FileExists(path + "/wav.scp");
  SpeechCorpus corpus = is_kaldi            ? ReadKaldiLayout(path, options.allow_commands)
                        : IsDirectory(path) ? ReadFolderLayout(path, options)
                                            : ReadManifestLayout(path, options.allow_commands);
  if (!is_kaldi) AssignKeys(corpus);
  std::ranges::sort(corpus.utterances, {}, &CorpusUtterance::key);
  for (const CorpusUtterance& utterance : corpus.utterances) RecordInput(utterance.audio);
  TextRules& rules = corpus.rules = options.rules;
  rules.language =
      rules.language.empty() ? FindLanguage(corpus.utterances) : CanonicalLanguage(rules.language);
  if (rules.letter_case == CaseRule::kAuto)
    rules.letter_case = CommonCase(corpus.utterances, rules);
  Normalize(corpus);
  return corpus;
}

std::vector<std::vector<const CorpusProblem*>> GroupProblems(
    const std::vector<CorpusProblem>& problems) {
  std::vector<const CorpusProblem*> ordered(problems.size());
  std::ranges::transform(problems, ordered.begin(),
                         [](const CorpusProblem& problem) { return &problem; });
  std::ranges::stable_sort(
      ordered, {}, [](const CorpusProblem* problem) { return FileAndLine(problem->where); });
  std::map<std::pair<std::string_view, bool>, size_t> places;
  std::vector<std::vector<const CorpusProblem*>> groups;
  for (const CorpusProblem* problem : ordered) {
    const size_t place =
        places.try_emplace({problem->kind, problem->left_out}, groups.size()).first->second;
    groups.resize(places.size());
    groups[place].push_back(problem);
  }
  return groups;
}

void LogProblems(const std::vector<CorpusProblem>& problems, int examples) {
  for (const std::vector<const CorpusProblem*>& list : GroupProblems(problems)) {
    LogWarning("{}: {}, {}", list[0]->kind, list.size(), list[0]->left_out ? "left out" : "kept");
    const size_t shown = std::min<size_t>(list.size(), examples);
    for (size_t i = 0; i < shown; ++i) LogInfo("  {}: {}", list[i]->where, list[i]->detail);
    if (shown < list.size()) LogInfo("  and {} more", list.size() - shown);
  }
}

}  // namespace hearken
