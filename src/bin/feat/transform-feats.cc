#include "base/tool.h"
#include "feat/transform/affine.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe(
        "Multiply each frame of features by a matrix, such as an LDA or fMLLR transform.\n"
        "If the matrix has one column more than the features, that column is added as an offset.\n"
        "The transforms are a table by utterance, one by speaker with --utt2spk, or a plain file.",
        "transform-feats final.mat scp:feats.scp ark:-");
    std::string utt2spk;
    cli.Add("utt2spk", &utt2spk, "Table of speakers, when the transforms are by speaker.");
    const auto [transforms, in, out] =
        cli.Parse("transform-rspecifier-or-file", "feats-rspecifier", "feats-wspecifier");
    hearken::TransformFeatureTable(transforms, utt2spk, in, out);
  });
}
