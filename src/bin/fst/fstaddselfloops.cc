#include "base/counted.h"
#include "base/strings.h"
#include "base/tool.h"
#include "graph/fst/fst-reader.h"
#include "graph/fst/fst-writer.h"
#include "io/line-reader.h"

namespace hearken {
namespace {

std::vector<int32_t> ReadLabels(const std::string& name) {
  LineReader reader(name);
  std::vector<int32_t> labels;
  while (reader.Next()) {
    for (const std::string_view field : SplitWords(reader.line())) {
      labels.push_back(ParseNumber<int>(field).value_or(0));
      if (labels.back() > 0) continue;
      throw Error("{}: expected a label from 1 up but found '{}'; give the symbol's id",
                  reader.Where(), Printable(field));
    }
  }
  if (labels.empty()) throw Error("{}: no labels; give the id of #0, for one", reader.name());
  return labels;
}

void Run(CommandLine& cli) {
  cli.Describe(
      "Add self-loops that pass disambiguation symbols through an FST.\n"
      "The two lists give the loops' input and output labels, pair by pair. Each state that is "
      "final\n"
      "or has an arc with an output label gets all the loops.",
      "fstaddselfloops 'echo 14 |' 'echo 15 |' plain.fst L.fst");
  const auto [inputs_name, outputs_name, in, out] =
      cli.Parse("input-labels", "output-labels", "[fst]", "[fst-out]");

  const std::vector<int32_t> inputs = ReadLabels(inputs_name);
  const std::vector<int32_t> outputs = ReadLabels(outputs_name);
  if (inputs.size() != outputs.size()) {
    throw Error("'{}' has {} but '{}' has {}; give each input one output", inputs_name,
                Counted(inputs.size(), "label"), outputs_name, outputs.size());
  }
  const Transducer looped = AddSelfLoops(ReadFst(in), inputs, outputs);
  SaveFst(looped, Output(out));
}

}  // namespace
}  // namespace hearken

int main(int argc, char** argv) { return hearken::RunTool(argc, argv, hearken::Run); }
