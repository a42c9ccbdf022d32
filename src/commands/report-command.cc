#include "commands/report-command.h"

#include <algorithm>
#include <vector>

#include "base/log.h"
#include "base/strings.h"
#include "commands/result-files.h"
#include "io/files.h"
#include "recognizer/models/model-directory.h"
#include "report/history.h"
#include "report/statistics.h"

namespace hearken {

void RunReportCommand(ReportOptions options, const Options& parsed, const std::string& model_dir,
                      const std::string& corpus, const std::string& path) {
  options.Check();
  // So that a slip in the order of the arguments overwrites no corpus.
  if (!path.ends_with(".html") && !path.ends_with(".htm")) {
    throw UsageError("the report is '{}', but its name must end in .html", Printable(path));
  }
  options.device.Check();
  MentionGpu(options.device, parsed);
  const ModelDirectory model(model_dir, options.device);
  options.decoder.TakeWeights(model.graph(), parsed);
  if (options.title.empty()) options.title = fmt::format("{} on {}", model_dir, corpus);
  if (options.experiment.empty()) {
    options.experiment = model_dir + "/work/net";
    if (!IsDirectory(options.experiment)) LogInfo("the report has no curves without --experiment");
  } else if (ReadHistory(options.experiment).empty()) {
    throw Error("{} has no epoch in epochs.tsv or log/cv.iter*.log; name a directory of training",
                options.experiment);
  }
  Output output = Output::ToPath(path);

  const SpeechCorpus read =
      ReadSpeechCorpus(corpus, {model.graph().FindRules(), options.input.allow_commands});
  std::vector<CorpusProblem> problems = read.problems;
  std::erase_if(problems, [](const CorpusProblem& problem) { return !problem.left_out; });
  LogProblems(problems, 3);
  if (read.utterances.empty()) {
    if (!problems.empty()) RemoveStaleResult(path);
    throw Error("{} has no utterance with both audio and a transcript", corpus);
  }
  std::vector<std::string> skipped;
  skipped.reserve(problems.size());
  for (const CorpusProblem& problem : problems) {
    skipped.push_back(fmt::format("{}: {}: {}", problem.where, problem.kind, problem.detail));
  }
  Tally tally;
  ReportFindings findings = EvaluateModel(options, model.acoustic(), model.backend(), model.graph(),
                                          read.utterances, tally);
  findings.skipped.insert(findings.skipped.begin(), skipped.begin(), skipped.end());
  if (tally.done() == 0) RemoveStaleResult(path);
  tally.RequireSome();
  output.Write(FormatPage(findings));
  output.Close();
  if (tally.skipped() > 0) tally.Report();
  Score score;
  score.characters = CountsCharacters(findings.outcomes);
  for (const Outcome& outcome : findings.outcomes) AddOutcome(outcome, score);
  LogInfo("wrote {}", path);
  Output result("-");
  result.Write(score.RateLine() + '\n');
  result.Close();
  if (const int64_t failed =
          tally.skipped() + std::ranges::count_if(problems, &CorpusProblem::is_failure);
      failed > 0) {
    throw Error(
        "the rate leaves out {} of the corpus's utterances; the warnings above and the page name "
        "them",
        failed);
  }
}

}  // namespace hearken
