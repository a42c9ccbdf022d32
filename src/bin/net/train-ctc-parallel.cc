#include "base/tool.h"
#include "matrix/open-backend.h"
#include "net/model-file.h"
#include "train/single-epoch.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe(
        "Train a network with CTC for one pass over the features, in the order given.\n"
        "Gradients are summed over a batch, not averaged. net-train runs a whole schedule.",
        "train-ctc-parallel --num-sequence=10 --learn-rate=4e-5 --momentum=0.9 ark:input.ark "
        "ark:labels.txt exp/nnet.iter0 exp/nnet.iter1");
    hearken::SingleEpochOptions options;
    options.Register(cli);
    bool binary = true;
    cli.Add("binary", &binary, "Write the model in binary form.");
    hearken::BackendOptions device;
    device.Register(cli);
    const auto [feats, labels, in, out] =
        cli.Parse("feats-rspecifier", "labels-rspecifier", "model-in", "[model-out]");
    if (options.cross_validate != out.empty()) {
      throw hearken::UsageError("give either <model-out> or --cross-validate=true");
    }

    const auto backend = hearken::OpenBackend(device);
    auto model = hearken::ReadObject<hearken::Model>(in);
    // Opened first, so that a mistyped path does not cost an epoch.
    std::optional<hearken::Output> output;
    if (!out.empty()) output.emplace(out);
    const hearken::EpochStats stats = RunSingleEpoch(options, *backend, feats, labels, model);
    if (output) {
      hearken::Codec<hearken::Model>::Write(*output, binary, model);
      output->Close();
    }
    hearken::LogBareLine(fmt::format("TOKEN_ACCURACY >> {:.4f}% <<", stats.TokenAccuracy()));
  });
}
