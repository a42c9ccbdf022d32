#include "commands/align-command.h"

#include <unistd.h>

#include <algorithm>

#include "align/boundaries.h"
#include "align/corridor.h"
#include "align/recording-costs.h"
#include "align/suspect-spans.h"
#include "base/log.h"
#include "base/strings.h"
#include "base/thread-pool.h"
#include "commands/aligned-folder.h"
#include "io/files.h"
#include "model/lstm/inference-nnet.h"
#include "recognizer/backend-pool.h"
#include "recognizer/pronouncer.h"
#include "recognizer/result-files.h"
#include "recognizer/transcript-formats.h"
#include "text/number-speller.h"

namespace hearken {
namespace {

// A typed word lasts from the first of its words that was found to the last.
std::vector<Transcript::Word> RestoreTyping(std::span<const TypedWord> typed_words,
                                            const Alignment& alignment,
                                            std::span<const Transcript::Word> found) {
  std::vector<Transcript::Word> restored;
  auto spikes = alignment.words.begin();
  for (const TypedWord& typed : typed_words) {
    const auto first = std::exchange(spikes, spikes + std::ssize(typed.words));
    const auto own =
        found.first(std::count_if(first, spikes, [](const auto& word) { return !word.empty(); }));
    found = found.subspan(own.size());
    if (own.empty()) continue;
    restored.push_back(
        {typed.typed, own.front().start, own.back().end,
         std::ranges::min_element(own, {}, &Transcript::Word::confidence)->confidence,
         typed.follows_space});
  }
  return restored;
}

// Threads may share it.
struct Task {
  const ModelDirectory& model;
  const Pronouncer& pronouncer;
  const TextRules& rules;
  bool as_typed;

  AlignedUtterance Align(const CorpusUtterance& utterance, RecordingScorer& scorer) const {
    AlignedUtterance aligned;
    std::vector<TextWord> words;
    for (const std::string_view word : SplitWords(utterance.text)) {
      std::vector<Spelling> spellings = pronouncer.Pronounce(word);
      spellings.resize(std::min(spellings.size(), kMostSpellings));
      if (spellings.empty()) aligned.wildcards.emplace_back(word);
      words.push_back({std::string(word), std::move(spellings)});
    }

    const auto [costs, duration, cut_short] = scorer.Score(utterance);
    const TokenList& tokens = model.tokens();
    const Alignment alignment = AlignWords(words, tokens.separator(), costs,
                                           FindCorridor(words, tokens.separator(), costs));
    const double shift = model.acoustic().frame_shift();
    Transcript& transcript = aligned.transcript =
        DrawBoundaries(words, alignment, costs, tokens, shift);
    transcript.duration = duration;
    transcript.language = rules.language;
    aligned.words = words.size();
    aligned.unsaid_words = words.size() - transcript.words.size();
    aligned.cut_short = cut_short;
    if (as_typed) {
      transcript.words =
          RestoreTyping(rules.Split(utterance.raw_text), alignment, transcript.words);
    } else {
      transcript.JoinUnspacedWords();
      KeepNumbersAsTyped(utterance, alignment, aligned);
    }
    const double offset = utterance.is_timed ? utterance.span.start : 0;
    for (SuspectSpan& suspect : FindSuspectSpans(words, alignment, costs, tokens, kSuspectScore)) {
      aligned.suspects.push_back(
          {suspect.score, utterance.is_timed ? utterance.recording : utterance.key,
           offset + suspect.begin * shift, offset + suspect.end * shift, suspect.first_word + 1,
           std::move(suspect.text), std::move(suspect.heard), utterance.where});
    }
    return aligned;
  }

  // Subtitles show "1995", not the words that were aligned for it.
  void KeepNumbersAsTyped(const CorpusUtterance& utterance, const Alignment& alignment,
                          AlignedUtterance& aligned) const {
    if (rules.language.empty()) return;
    std::vector<TypedWord> typed_words;
    for (TypedWord& typed : rules.Split(utterance.raw_text)) {
      if (std::ranges::any_of(DecodeUtf8(typed.typed), IsDecimalDigit)) {
        typed_words.push_back(std::move(typed));
        continue;
      }
      for (const std::string& word : typed.words) typed_words.push_back({word, true, {word}});
    }
    Transcript shown;
    shown.words = RestoreTyping(typed_words, alignment, aligned.transcript.words);
    shown.JoinUnspacedWords();
    aligned.transcript.subtitle_words = std::move(shown.words);
  }
};

std::vector<const TranscriptFormat*> ParseFormats(std::string_view list) {
  std::vector<const TranscriptFormat*> formats;
  for (const std::string_view name : Split(list, ',')) {
    const TranscriptFormat* format =
        &TranscriptFormat::Of(ParseEnum<FormatId>(Trim(name), "--format"));
    if (std::ranges::count(formats, format) == 0) formats.push_back(format);
  }
  return formats;
}

}  // namespace

void AlignOptions::Register(Options& options) {
  options.Add("format", &format,
              "One or more of ctm, textgrid, srt, vtt, json and text, with commas between.");
  options.Add("lexicon", &lexicon,
              "Lines of a word and its units, which come before the model's own.");
  options.Add("as-typed", &as_typed,
              "Write words with their own capitals and punctuation, as subtitles need.");
  options.Add("overwrite", &overwrite, kOverwriteOptionHelp);
  input.Register(options);
  rules.Register(options);
  device.Register(options);
}

void RunAlignCommand(const AlignOptions& options, const Options& parsed,
                     const std::string& model_dir, const std::string& corpus_path,
                     const std::string& out_dir) {
  const std::vector<const TranscriptFormat*> formats = ParseFormats(options.format);
  options.rules.Check();
  CheckThreadCount(options.device.num_threads);
  const std::optional<PcmFormat> raw = options.input.raw.Format();
  if ((IsSameFile(out_dir, corpus_path) && !options.overwrite) || IsSameFile(out_dir, model_dir)) {
    throw UsageError("the results could replace files in {}; name another folder for them{}",
                     out_dir, IsSameFile(out_dir, model_dir) ? "" : ", or give --overwrite");
  }
  if (options.device.use_gpu == "yes") RequireGpu();
  const ModelDirectory model(model_dir);
  TextRules rules = model.graph().FindRules();
  // Words are found in either case, so a model that was given no rule leaves the corpus its own.
  if (!TextRules::Read(model_dir)) rules.letter_case = CaseRule::kAuto;
  rules = options.rules.Over(rules, parsed);
  const SpeechCorpus corpus =
      ReadSpeechCorpus(corpus_path, {rules, options.input.allow_commands, true});
  const Pronouncer pronouncer(model.graph(), options.lexicon, corpus.rules.language);
  LogProblems(corpus.problems, -1);
  AlignedFolder folder(out_dir, formats, corpus, options.overwrite);
  const int count = static_cast<int>(corpus.utterances.size());
  if (count == 0) return folder.Finish();
  const Task task{model, pronouncer, corpus.rules, options.as_typed};

  auto [pool, backends] = BackendPool(DeviceFor(model.acoustic().network, options.device), count);
  std::vector<std::unique_ptr<RecordingScorer>> scorers;
  scorers.reserve(backends.size());
  for (const std::unique_ptr<Backend>& backend : backends) {
    scorers.push_back(std::make_unique<RecordingScorer>(model.acoustic(), *backend, raw));
  }

  const int round = 8 * pool.size();
  for (int first = 0; first < count; first += round) {
    if (isatty(STDERR_FILENO) != 0) ShowStatus(fmt::format("aligned {} of {}", first, count));
    std::vector<AlignedUtterance> outcomes(std::min(round, count - first));
    pool.ParallelFor(static_cast<int>(outcomes.size()), [&](int i, int worker) {
      try {
        outcomes[i] = task.Align(corpus.utterances[first + i], *scorers[worker]);
      } catch (const Error& error) {
        outcomes[i].failure = error.what();
      }
    });
    for (int i = first; AlignedUtterance & outcome : outcomes) {
      folder.Add(corpus.utterances[i++], std::move(outcome));
    }
  }
  ShowStatus("");
  folder.Finish();
}

}  // namespace hearken
