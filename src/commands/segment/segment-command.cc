#include "commands/segment/segment-command.h"

#include <algorithm>

#include "base/counted.h"
#include "base/log.h"
#include "base/strings.h"
#include "base/tally.h"
#include "commands/segment/segmenter.h"
#include "commands/train/training-data.h"
#include "datadir/data-dir.h"
#include "io/file-group.h"
#include "io/files.h"

namespace hearken {
namespace {

void CheckOutput(const std::string& out_dir, const std::string& model_name,
                 const std::string& corpus_path, bool overwrite) {
  if (IsSameFile(out_dir, corpus_path) || IsSameFile(out_dir, model_name))
    throw UsageError("{} is an input; name a new folder for the data directory", out_dir);
  if (!FileExists(out_dir)) return;
  if (!IsDirectory(out_dir)) throw UsageError("{} is a file; name a folder", out_dir);
  if (!overwrite && !DataDir::FileNames(out_dir).empty())
    throw UsageError("{} is a data directory already; name a new folder, or give --overwrite",
                     out_dir);
}

}  // namespace

void SegmentCommandOptions::Register(Options& options) {
  options.Add(
      "lexicon", &lexicon,
      "A file of \"word unit...\" lines. Its pronunciations take precedence over the model's own.");
  options.Add("overwrite", &overwrite, "Replace <out-dir> if it is a data directory already.");
  device.Register(options);
  rules.Register(options);
  input.Register(options);
}

void RunSegmentCommand(const SegmentCommandOptions& options, const Options& parsed,
                       const std::string& model_name, const std::string& corpus_path,
                       const std::string& out_dir) {
  options.rules.Check();
  const std::optional<PcmFormat> raw = options.input.raw.Format();
  CheckOutput(out_dir, model_name, corpus_path, options.overwrite);
  options.device.Check();
  MentionGpu(options.device, parsed);
  // The text is for training another model, perhaps in another language.
  const TextRules rules =
      options.rules.Over(PretrainedGraph::Find(model_name, {options.rules.language, true})
                             ? TextRules()
                             : TextRules::Read(model_name).value_or(TextRules()),
                         parsed);
  const SpeechCorpus corpus =
      ReadSpeechCorpus(corpus_path, {rules, options.input.allow_commands, true});
  const ModelDirectory model(model_name, options.device, {corpus.rules.language, true});
  const Pronouncer pronouncer(model.graph(), options.lexicon, corpus.rules.language);
  LogProblems(corpus.problems, -1);

  Tally tally("recording");
  SegmentedCorpus segmented(corpus.rules);
  SegmentRecordings(
      model, pronouncer, {.device = options.device, .raw = raw, .shows_progress = true},
      corpus.rules, corpus.utterances, [&](size_t i, const Segmentation& result) {
        if (!result.failure.empty()) return tally.Skip(corpus.utterances[i].key, result.failure);
        segmented.Add(corpus.utterances[i], result.pieces);
        // An interval that fits nothing is one doubtful stretch of its recording.
        if (CountKeptWords(result.pieces) == 0 && corpus.utterances[i].span.is_whole())
          return tally.Skip(corpus.utterances[i].key, kNothingFits);
        tally.Done();
      });
  tally.RequireSome();
  if (segmented.utterances.empty()) throw Error("{}", kNothingFits);
  // Kaldi's scripts need each key to start with its speaker.
  for (CorpusUtterance& utterance : segmented.utterances) {
    if (!utterance.key.starts_with(utterance.speaker + '-'))
      utterance.key = utterance.speaker + '-' + utterance.key;
  }
  FileGroup group;
  WriteKaldiData(segmented.utterances, out_dir);
  WriteFile(out_dir + "/doubtful.tsv", segmented.FormatDoubtful());
  group.Commit();
  LogInfo("cut {} into {}", Counted(tally.done(), "recording"), segmented.Summary());
  if (!segmented.doubtful.empty()) LogInfo("{}/doubtful.tsv lists those", out_dir);
  LogInfo("next: hearken train {} MODEL-DIR", ShellQuote(out_dir));
  const int64_t failures =
      tally.skipped() + std::ranges::count_if(corpus.problems, [](const CorpusProblem& problem) {
        return problem.left_out && problem.is_failure;
      });
  if (failures > 0)
    throw Error("{} of the recordings could not be used; the warnings above say why", failures);
}

}  // namespace hearken
