#include "base/tool.h"
#include "commands/report-command.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe(
        "Write an HTML page on a model's training, its errors on a corpus, and their causes.\n"
        "The corpus has audio and transcripts, in any layout that hearken train reads. A recording "
        "of\n"
        "over 40 s is scored whole, and shown as parts that are split at its pauses.",
        "hearken report --experiment exp/ctc model data/test report.html");
    cli.AcceptScriptOptions();
    hearken::ReportOptions options;
    options.Register(cli);
    const auto [model, corpus, page] = cli.Parse("model-dir", "corpus", "report.html");
    RunReportCommand(options, cli, model, corpus, page);
  });
}
