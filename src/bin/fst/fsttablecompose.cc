#include <utility>

#include "base/tool.h"
#include "graph/fst/fst-reader.h"
#include "graph/fst/fst-writer.h"
#include "graph/fst/openfst-algorithms.h"

namespace {

enum class MatchSide { kLeft, kRight };
constexpr std::string_view EnumNames(MatchSide) { return "left right"; }

}  // namespace

int main(int argc, char** argv) {
  using namespace hearken;
  return RunTool(argc, argv, [](CommandLine& cli) {
    cli.Describe("Compose two FSTs, which need not be sorted. An empty result is an error.",
                 "fsttablecompose data/lang/L.fst data/lang_test/G.fst LG.fst");
    ComposeOptions options;
    options.Register(cli);
    MatchSide side = MatchSide::kLeft;
    cli.Add("match-side", &side,
            "Has no effect; left or right is accepted for Eesen's and Kaldi's scripts.");
    const auto [first_name, second_name, out] = cli.Parse("fst1", "fst2", "[fst-out]");

    Transducer first = ReadFst(first_name);
    const Transducer composed = Compose(std::move(first), ReadFst(second_name), options);
    SaveFst(composed, Output(out));
  });
}
