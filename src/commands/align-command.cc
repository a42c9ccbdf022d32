#include "commands/align-command.h"

#include <algorithm>
#include <memory>

#include "align/boundaries.h"
#include "align/corridor.h"
#include "align/suspect-spans.h"
#include "base/log.h"
#include "base/strings.h"
#include "commands/aligned-folder.h"
#include "commands/result-files.h"
#include "io/files.h"
#include "recognizer/batch-recognizer.h"
#include "recognizer/model-directory.h"
#include "recognizer/pronouncer.h"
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

  AlignedUtterance Align(const CorpusUtterance& utterance, const Recognition& audio,
                         FrameCosts costs) const {
    AlignedUtterance aligned;
    std::vector<TextWord> words;
    for (const std::string_view word : SplitWords(utterance.text)) {
      std::vector<Spelling> spellings = pronouncer.Pronounce(word);
      spellings.resize(std::min(spellings.size(), kMostSpellings));
      if (spellings.empty()) aligned.wildcards.emplace_back(word);
      words.push_back({std::string(word), std::move(spellings)});
    }

    const double duration = audio.transcript.duration;
    costs.Resize(static_cast<int32_t>(std::llround(duration * model.acoustic().sample_rate()) /
                                      model.acoustic().frame_step()));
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
    aligned.cut_short = audio.cut_short;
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
  const std::optional<PcmFormat> raw = options.input.raw.Format();
  if ((IsSameFile(out_dir, corpus_path) && !options.overwrite) || IsSameFile(out_dir, model_dir)) {
    throw UsageError("the results could replace files in {}; name another folder for them{}",
                     out_dir, IsSameFile(out_dir, model_dir) ? "" : ", or give --overwrite");
  }
  options.device.Check();
  const ModelDirectory model(model_dir, options.device,
                             {options.rules.Over({}, parsed).language, true});
  TextRules rules = model.graph().FindRules();
  // Words are found in either case, so a model that was given no rule leaves the corpus its own.
  if (!TextRules::Read(model_dir)) rules.letter_case = CaseRule::kAuto;
  rules = options.rules.Over(rules, parsed);
  const SpeechCorpus corpus =
      ReadSpeechCorpus(corpus_path, {rules, options.input.allow_commands, true});
  const Pronouncer pronouncer(model.graph(), options.lexicon, corpus.rules.language);
  LogProblems(corpus.problems, -1);
  AlignedFolder folder(out_dir, formats, corpus, options.overwrite);
  const size_t count = corpus.utterances.size();
  const Task task{model, pronouncer, corpus.rules, options.as_typed};
  // Each lives from an utterance's first scores to its delivery. Pauses are not scored but taken as
  // blank.
  struct Work {
    FrameCosts costs;
    AlignedUtterance aligned = {};
  };
  std::vector<std::unique_ptr<Work>> works(count);
  const auto work_on = [&](size_t i) -> Work& {
    if (!works[i]) works[i] = std::make_unique<Work>(Work{FrameCosts(model.tokens().size())});
    return *works[i];
  };
  const auto take_scores = [&](size_t i, const ScoreChunk& chunk) {
    FrameCosts& costs = work_on(i).costs;
    costs.Resize(static_cast<int32_t>(chunk.first_frame));
    costs.Append(chunk.scores);
  };
  const auto finish = [&](size_t i, const Recognition& audio, int) {
    Work& work = work_on(i);
    work.aligned =
        task.Align(corpus.utterances[i], audio, std::exchange(work.costs, FrameCosts(0)));
  };
  const auto deliver = [&](size_t i, const Recognition& audio) {
    AlignedUtterance aligned = std::move(work_on(i).aligned);
    works[i].reset();
    aligned.failure = audio.failure;
    folder.Add(corpus.utterances[i], std::move(aligned));
  };
  BatchRecognizer(model.acoustic(), model.backend(),
                  {.device = options.device, .raw = raw, .shows_progress = true}, count)
      .Run(corpus.utterances, {take_scores, finish, deliver});
  folder.Finish();
}

}  // namespace hearken
