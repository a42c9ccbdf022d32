#include "base/tally.h"
#include "base/tool.h"
#include "feat/net-input.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe(
        "Normalise and stack a data directory's features as net-train did for a model.",
        "net-prepare-input exp data/test ark:- | net-output-extract exp/final.nnet ark:- ark,t:-");
    const auto [model_dir, data_dir, out] = cli.Parse("model-dir", "data-dir", "feats-wspecifier");

    const auto recipe = hearken::NetInputRecipe::Read(model_dir);
    hearken::Normalizer normalizer(recipe, data_dir, "");
    hearken::TableReader<hearken::Matrix> reader("scp:" + hearken::FeatsPath(data_dir, ""));
    hearken::TableWriter<hearken::Matrix> writer(out);
    hearken::Tally tally;
    for (auto& entry : reader) {
      if (entry.value.empty()) {
        tally.Skip(entry.key, "it has no frames");
        continue;
      }
      hearken::WithContext(reader.Where(), [&] { normalizer.Apply(entry.key, entry.value); });
      writer.Write(entry.key, MakeNetInput(entry.value, recipe.options));
      tally.Done();
    }
    tally.Finish(writer);
  });
}
