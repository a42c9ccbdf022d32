#include "commands/align-command.h"

#include <algorithm>
#include <memory>

#include "base/log.h"
#include "base/strings.h"
#include "commands/aligned-folder.h"
#include "commands/result-files.h"
#include "io/files.h"
#include "recognizer/models/model-directory.h"
#include "recognizer/stream/batch-recognizer.h"
#include "recognizer/transcript-formats.h"

namespace hearken {
namespace {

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
  options.Add(
      "format", &format,
      "The formats to write, comma-separated: any of ctm, textgrid, srt, vtt, json and text.");
  options.Add(
      "lexicon", &lexicon,
      "A file of \"word unit...\" lines. Its pronunciations take precedence over the model's own.");
  options.Add("as-typed", &as_typed,
              "Write words with the transcript's capitals and punctuation, as subtitles need.");
  options.Add("overwrite", &overwrite, kOverwriteOptionHelp);
  device.Register(options);
  rules.Register(options);
  input.Register(options);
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
  MentionGpu(options.device, parsed);
  const ModelDirectory model(model_dir, options.device,
                             {options.rules.Over({}, parsed).language, true});
  const TextRules rules = options.rules.Over(UtteranceAligner::RulesOf(model), parsed);
  const SpeechCorpus corpus =
      ReadSpeechCorpus(corpus_path, {rules, options.input.allow_commands, true});
  const UtteranceAligner aligner(model, corpus.rules, options.lexicon, options.as_typed);
  LogProblems(corpus.problems, -1);
  AlignedFolder folder(out_dir, formats, corpus, options.overwrite);
  const size_t count = corpus.utterances.size();
  // Each lives from an utterance's first scores to its delivery.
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
    UtteranceAligner::AddScores(chunk, work_on(i).costs);
  };
  const auto finish = [&](size_t i, const Recognition& audio, int) {
    Work& work = work_on(i);
    work.aligned = aligner.Align(corpus.utterances[i], audio.transcript.duration,
                                 std::exchange(work.costs, FrameCosts(0)));
    work.aligned.cut_short = audio.cut_short;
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
