// Times a model's encoder on given inputs, for gpu_encoders.py.
#include <algorithm>

#include "base/stopwatch.h"
#include "base/tool.h"
#include "model/encoder-runner.h"
#include "recognizer/models/model-directory.h"
#include "table/table.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe("Print the median seconds that the encoder takes for all of a table's matrices.",
                 "encoder-steps --use-gpu=yes model ark:inputs.ark ark:scores.ark");
    hearken::BackendOptions device;
    device.Register(cli);
    int repeats = 3;
    cli.Add("repeats", &repeats, "Timed runs, after one to warm up.");
    const auto [name, rspecifier, wspecifier] =
        cli.Parse("model", "inputs-rspecifier", "scores-wspecifier");
    if (repeats < 1) throw hearken::UsageError("--repeats must be at least 1");

    const hearken::ModelDirectory model(name, device);
    hearken::EncoderRunner runner(*model.acoustic().encoder, model.backend());
    std::vector<std::string> keys;
    std::vector<hearken::Matrix> inputs;
    for (auto& [key, input] : hearken::TableReader<hearken::Matrix>(rspecifier)) {
      keys.push_back(key);
      inputs.push_back(std::move(input));
    }
    const std::vector<hearken::ConstMatrixView> views(inputs.begin(), inputs.end());
    const std::vector<hearken::Matrix> scores = runner.Run(views, keys);
    std::vector<double> seconds(repeats);
    for (double& time : seconds) {
      const hearken::Stopwatch watch;
      runner.Run(views, keys);
      time = watch.Elapsed();
    }
    std::ranges::sort(seconds);
    hearken::TableWriter<hearken::Matrix> writer(wspecifier);
    for (size_t i = 0; i < keys.size(); ++i) writer.Write(keys[i], scores[i]);
    writer.Close();
    fmt::print("{}\n", seconds[seconds.size() / 2]);
  });
}
