#include "base/tally.h"
#include "base/tool.h"
#include "feat/feature-writer.h"
#include "feat/foreign-features.h"
#include "table/copy.h"

namespace hearken {
namespace {

const Matrix& FeaturesOf(const Matrix& feats) { return feats; }
const Matrix& FeaturesOf(const HtkFeatures& htk) { return htk.feats; }
const Matrix& FeaturesOf(const SphinxFeatures& sphinx) { return sphinx.feats; }

template <typename Stored>
void Copy(const std::string& in, const std::string& out, const FeatureWriterOptions& options,
          bool binary) {
  if (IsTableSpecifier(in)) {
    TableReader<Stored> reader(in);
    FeatureWriter writer(out, options);
    Tally tally;
    for (const auto& [key, value] : reader) {
      writer.Write(key, FeaturesOf(value));
      tally.Done();
    }
    tally.Finish(writer);
    return;
  }
  const auto value = ReadObject<Stored>(in);
  if (options.compress) {
    WriteObject(out, binary, CompressedMatrix(FeaturesOf(value), options.compression_method));
  } else {
    WriteObject(out, binary, FeaturesOf(value));
  }
}

}  // namespace
}  // namespace hearken

int main(int argc, char** argv) {
  using namespace hearken;
  return RunTool(argc, argv, [](CommandLine& cli) {
    cli.Describe(
        "Copy features, to change their format or gather them in one archive.\n"
        "The arguments are two tables, or two plain files of one matrix each.",
        "copy-feats --compress=true ark:raw.ark ark,scp:feats.ark,feats.scp");
    FeatureWriterOptions options;
    options.Register(cli);
    bool binary = true;
    bool htk_in = false;
    bool sphinx_in = false;
    cli.Add("binary", &binary, "Write a plain file in binary; for a table in text, use ark,t.");
    cli.Add("htk-in", &htk_in, "The input is in HTK's format.");
    cli.Add("sphinx-in", &sphinx_in, "The input is 13 cepstra a frame in CMU Sphinx's format.");
    const auto [in, out] = cli.Parse("feats-rspecifier", "feats-wspecifier");
    options.Check();
    if (htk_in && sphinx_in) throw UsageError("give --htk-in or --sphinx-in, not both");
    if (!AreTables(in, out) && !options.num_frames_wspecifier.empty()) {
      throw UsageError("--write-num-frames needs tables, not plain files");
    }

    if (htk_in) return Copy<HtkFeatures>(in, out, options, binary);
    if (sphinx_in) return Copy<SphinxFeatures>(in, out, options, binary);
    Copy<Matrix>(in, out, options, binary);
  });
}
