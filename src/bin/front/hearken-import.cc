#include "base/tool.h"
#include "commands/import-command.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe(
        "Make a model directory from a pretrained Parakeet, wav2vec2, HuBERT, XLS-R or MMS model.\n"
        "<model> is a Hugging Face folder, or hf:OWNER/NAME[@REVISION] to download one. The "
        "result\n"
        "is self-contained, and hearken graph can give it an n-gram, a lexicon or a grammar.",
        "hearken import hf:nvidia/parakeet-ctc-0.6b parakeet");
    cli.AcceptScriptOptions();
    hearken::ImportOptions options;
    options.Register(cli);
    const auto [model, directory] = cli.Parse("model", "model-dir");
    RunImportCommand(options, model, directory);
  });
}
