#include "base/tool.h"
#include "matrix/open-backend.h"
#include "model/encoder-runner.h"
#include "model/lstm/inference-nnet.h"
#include "model/lstm/quantized-file.h"
#include "model/priors.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe("Run features through a network, and write its output for each frame.",
                 "net-output-extract --apply-log=true --class-frame-counts=exp/label.counts "
                 "exp/final.nnet ark:input.ark ark:scores.ark");
    bool apply_log = false;
    cli.Add("apply-log", &apply_log, "Write logarithms, as decoders expect.");
    hearken::PriorOptions priors;
    priors.Register(cli);
    hearken::BackendOptions device;
    device.Register(cli);
    const auto [model_in, in, out] = cli.Parse("model-in", "feats-rspecifier", "output-wspecifier");

    auto backend = hearken::OpenBackend(device);
    const auto model = hearken::ReadObject<hearken::InferenceNnet>(model_in);
    if (model.quantized) backend = hearken::OpenBackend(DeviceFor(model, device));
    hearken::Scorer(*backend, model, apply_log, ReadLogPriors(priors, model.output_dim()))
        .ScoreTable(in, out);
  });
}
