#include "align/align-command.h"

#include <unistd.h>

#include <algorithm>
#include <set>

#include "align/boundaries.h"
#include "align/corridor.h"
#include "align/doubts.h"
#include "align/ranking.h"
#include "align/recording-costs.h"
#include "base/log.h"
#include "base/strings.h"
#include "base/tally.h"
#include "base/thread-pool.h"
#include "io/files.h"
#include "net/quantized-model.h"
#include "recognizer/backend-pool.h"
#include "recognizer/pronouncer.h"
#include "recognizer/transcript-formats.h"
#include "text/words.h"

namespace hearken {
namespace {

constexpr double kSuspectScore = 10;

struct Outcome {
  std::string failure;  // Empty if there is none.
  Transcript transcript;
  std::vector<Suspect> suspects;
  std::vector<std::string> wildcards;
  size_t unsaid_words = 0;
  bool cut_short = false;
};

// Gives each word its typed form, where one typed word became just that word.
void RestoreTyping(std::string_view typed, const TextRules& rules, std::span<TextWord> words) {
  // Notes in brackets may span words and vanish, so a typed word may match none.
  for (const std::string_view form : SplitWords(typed)) {
    const std::string normal = rules.Apply(form);
    const std::vector<std::string_view> parts = SplitWords(normal);
    if (parts.size() > words.size() ||
        !std::ranges::equal(parts, words.first(parts.size()), {}, {}, &TextWord::text)) {
      continue;
    }
    if (parts.size() == 1) words[0].text = form;
    words = words.subspan(parts.size());
  }
}

// Threads may share it.
struct Task {
  const ModelDirectory& model;
  const Pronouncer& pronouncer;
  const TextRules* typing_rules;  // Null unless words are shown as typed.

  Outcome Align(const CorpusUtterance& utterance, RecordingScorer& scorer) const {
    Outcome outcome;
    std::vector<TextWord> words;
    for (const std::string_view word : SplitWords(utterance.text)) {
      words.push_back({std::string(word), pronouncer.Pronounce(word)});
      if (words.back().spellings.size() > kMostSpellings)
        words.back().spellings.resize(kMostSpellings);
      if (words.back().spellings.empty()) outcome.wildcards.emplace_back(word);
    }
    if (typing_rules != nullptr) RestoreTyping(utterance.raw_text, *typing_rules, words);

    const auto [costs, duration, cut_short] = scorer.Score(utterance);
    const TokenList& tokens = model.tokens();
    const Alignment alignment = AlignWords(words, tokens.separator(), costs,
                                           FindCorridor(words, tokens.separator(), costs));
    const double shift = model.acoustic().frame_shift();
    outcome.transcript = DrawBoundaries(words, alignment, costs, tokens, shift);
    outcome.transcript.duration = duration;
    outcome.unsaid_words = words.size() - outcome.transcript.words.size();
    outcome.cut_short = cut_short;
    for (Doubt& doubt : FindDoubts(words, alignment, costs, tokens, kSuspectScore)) {
      outcome.suspects.push_back({doubt.score, utterance.key, doubt.begin * shift,
                                  doubt.end * shift, doubt.first_word + 1, std::move(doubt.text),
                                  std::move(doubt.heard), utterance.where});
    }
    return outcome;
  }
};

std::vector<const TranscriptFormat*> ParseFormats(std::string_view list) {
  std::vector<const TranscriptFormat*> formats;
  for (const std::string_view name : Split(list, ',')) {
    const TranscriptFormat* format = &TranscriptFormat::Named(Trim(name));
    if (std::ranges::count(formats, format) == 0) formats.push_back(format);
  }
  return formats;
}

// A Kaldi key may hold slashes, which must not lead out of the folder.
std::string FileStem(std::string_view key) {
  std::string stem;
  for (const char c : key) stem += c == '/' ? "%2F" : c == '%' ? "%25" : std::string(1, c);
  return stem;
}

class OutputFolder {
 public:
  OutputFolder(std::string path, const std::vector<const TranscriptFormat*>& formats)
      : path_(std::move(path)) {
    MakeDirectories(path_);
    if (path_.ends_with('/')) path_.pop_back();
    for (const TranscriptFormat* format : formats) {
      if (!format->holds_many) {
        separate_.push_back(format);
        continue;
      }
      for (const bool of_units : {false, true}) {
        if (of_units && format->name == "json") continue;  // It has them beside the words.
        const std::string name = Path(of_units ? "units" : "words", *format);
        joint_.push_back({format, of_units, Output::ToPath(name)});
      }
    }
  }

  void Write(const CorpusUtterance& utterance, Outcome outcome) {
    const std::string& key = utterance.key;
    if (!outcome.failure.empty()) {
      // What an earlier run made of it is out of date.
      for (const TranscriptFormat* format : separate_) RemoveFile(Path(FileStem(key), *format));
      return tally_.Skip(key, outcome.failure);
    }
    if (outcome.cut_short) LogWarning("{} is cut short or damaged", utterance.audio);
    if (outcome.unsaid_words > 0) {
      LogWarning("{}: {} of its {} words were not found in the audio, and have no times", key,
                 outcome.unsaid_words, outcome.unsaid_words + outcome.transcript.words.size());
    }
    for (const TranscriptFormat* format : separate_) {
      WriteFile(Path(FileStem(key), *format), format->write(key, outcome.transcript));
    }
    Transcript units;
    units.words = outcome.transcript.units;
    for (JointFile& file : joint_) {
      file.output.Write(file.format->write(key, file.of_units ? units : outcome.transcript));
    }
    suspect_transcripts_ += outcome.suspects[0].score >= kSuspectScore ? 1 : 0;
    std::ranges::move(outcome.suspects, std::back_inserter(suspects_));
    wildcards_.insert(outcome.wildcards.begin(), outcome.wildcards.end());
    tally_.Done();
  }

  // Returns the number of utterances that were skipped.
  int64_t Finish() {
    tally_.RequireSome();
    for (JointFile& file : joint_) file.output.Close();
    WriteFile(path_ + "/ranking.tsv", FormatRanking(std::move(suspects_)));
    if (!wildcards_.empty()) {
      LogWarning(
          "these words have no pronunciation, so they were matched to any sound: {}; write them "
          "out in the model's letters, or give a --lexicon",
          NameSome({wildcards_.begin(), wildcards_.end()}));
    }
    tally_.Report();
    LogInfo("{} of {} transcripts score {} or more and are probably wrong; see {}/ranking.tsv",
            suspect_transcripts_, tally_.done(), kSuspectScore, path_);
    return tally_.skipped();
  }

 private:
  struct JointFile {
    const TranscriptFormat* format;
    bool of_units;
    Output output;
  };

  std::string Path(std::string_view stem, const TranscriptFormat& format) const {
    return fmt::format("{}/{}{}", path_, stem, format.extension);
  }

  std::string path_;
  std::vector<const TranscriptFormat*> separate_;
  std::vector<JointFile> joint_;
  std::vector<Suspect> suspects_;
  int64_t suspect_transcripts_ = 0;
  std::set<std::string> wildcards_;
  Tally tally_;
};

}  // namespace

void AlignOptions::Register(Options& options) {
  options.Add("format", &format,
              "One or more of ctm, textgrid, srt, vtt, json and text, with commas between.");
  options.Add("lexicon", &lexicon,
              "Lines of a word and its units, which come before the model's own.");
  options.Add("as-typed", &as_typed,
              "Write words with their own capitals and punctuation, as subtitles need.");
  rules.Register(options);
  device.Register(options);
}

void RunAlignCommand(const AlignOptions& options, const Options& parsed,
                     const std::string& model_dir, const std::string& corpus_path,
                     const std::string& out_dir) {
  const std::vector<const TranscriptFormat*> formats = ParseFormats(options.format);
  options.rules.Check();
  CheckThreadCount(options.device.num_threads);
  if (IsSameFile(out_dir, corpus_path) || IsSameFile(out_dir, model_dir)) {
    throw UsageError("the results could replace files in {}; name another folder for them",
                     out_dir);
  }
  if (options.device.use_gpu == "yes") RequireGpu();
  const ModelDirectory model(model_dir);
  const Pronouncer pronouncer(model.graph(), options.lexicon);
  const SpeechCorpus corpus = ReadSpeechCorpus(
      corpus_path, options.rules.Over(TextRules::Read(model_dir).value_or(options.rules), parsed));
  LogProblems(corpus.problems, -1);
  const int count = static_cast<int>(corpus.utterances.size());
  if (count == 0) throw Error("{} has no recording with a usable transcript", corpus_path);
  const Task task{model, pronouncer, options.as_typed ? &corpus.rules : nullptr};

  auto [pool, backends] = BackendPool(DeviceFor(model.acoustic().network, options.device), count);
  std::vector<std::unique_ptr<RecordingScorer>> scorers;
  scorers.reserve(backends.size());
  for (const std::unique_ptr<Backend>& backend : backends) {
    scorers.push_back(std::make_unique<RecordingScorer>(model.acoustic(), *backend));
  }

  OutputFolder folder(out_dir, formats);
  const int round = 8 * pool.size();
  for (int first = 0; first < count; first += round) {
    if (isatty(STDERR_FILENO) != 0) ShowStatus(fmt::format("aligned {} of {}", first, count));
    std::vector<Outcome> outcomes(std::min(round, count - first));
    pool.ParallelFor(static_cast<int>(outcomes.size()), [&](int i, int worker) {
      try {
        outcomes[i] = task.Align(corpus.utterances[first + i], *scorers[worker]);
      } catch (const Error& error) {
        outcomes[i].failure = error.what();
      }
    });
    for (int i = first; Outcome & outcome : outcomes) {
      folder.Write(corpus.utterances[i++], std::move(outcome));
    }
  }
  ShowStatus("");
  if (const int64_t skipped = folder.Finish(); skipped > 0) {
    throw Error("{} of {} recordings could not be aligned; the rest are done", skipped, count);
  }
}

}  // namespace hearken
