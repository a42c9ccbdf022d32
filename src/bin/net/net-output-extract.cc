#include <utility>

#include "base/tool.h"
#include "matrix/open-backend.h"
#include "model/lstm/lstm-encoder.h"
#include "model/lstm/quantized-file.h"
#include "model/priors.h"
#include "model/score-table.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe("Run features through a network, and write its output for each frame.",
                 "net-output-extract --apply-log=true --class-frame-counts=exp/label.counts "
                 "exp/final.nnet ark:input.ark ark:scores.ark");
    bool apply_log = false;
    cli.Add("apply-log", &apply_log,
            "Write log-posteriors, which decoders expect, instead of posteriors.");
    hearken::PriorOptions priors;
    priors.Register(cli);
    hearken::BackendOptions device;
    device.Register(cli);
    const auto [model_in, in, out] = cli.Parse("model-in", "feats-rspecifier", "output-wspecifier");

    device.Check();
    auto model = hearken::ReadObject<hearken::InferenceNnet>(model_in);
    const auto backend = hearken::OpenBackend(device.ForWeights(model.weights.precision()));
    const hearken::LstmEncoder encoder(*backend, std::exchange(model, {}), apply_log);
    ScoreTable(encoder, *backend, ReadLogPriors(priors, encoder.output_dim()), in, out);
  });
}
