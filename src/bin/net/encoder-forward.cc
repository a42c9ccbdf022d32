#include "base/tool.h"
#include "recognizer/models/encoder-table.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe(
        "Run audio through a pretrained encoder, and write log-posteriors or a layer's features.\n"
        "The model is a Hugging Face folder, hf:OWNER/NAME, or a directory from hearken import.\n"
        "The posteriors' columns are in the order of the model's vocabulary.",
        "encoder-forward hf:facebook/wav2vec2-base-960h scp:wav.scp ark:posteriors.ark");
    hearken::EncoderTableOptions options;
    options.Register(cli);
    const auto [model, in, out] = cli.Parse("model", "wav-rspecifier", "output-wspecifier");
    WriteEncoderTable(options, model, in, out);
  });
}
