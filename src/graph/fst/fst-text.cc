#include "graph/fst/fst-text.h"

#include <fmt/format.h>

#include <utility>
#include <vector>

#include "base/error.h"
#include "base/strings.h"
#include "graph/fst/fst-header.h"
#include "io/line-reader.h"
#include "io/output.h"
#include "text/words.h"

namespace hearken {

void PrintFst(const Transducer& fst, const SymbolTable& inputs, const SymbolTable& outputs) {
  HEARKEN_CHECK(fst.start() == 0);
  Output output("-");
  const auto name = [](const SymbolTable& table, int32_t label) {
    return label == 0 ? kEpsilonSymbol : std::string_view{table.Symbol(label)};
  };
  const auto end_line = [&](float cost) {
    if (cost != 0) output.Write(fmt::format("\t{}", cost));
    output.Put('\n');
  };
  for (int32_t state = 0; state < fst.num_states(); ++state) {
    for (const Transducer::Arc& arc : fst.arcs(state)) {
      output.Write(fmt::format("{}\t{}\t{}\t{}", state, arc.next, name(inputs, arc.input),
                               name(outputs, arc.output)));
      end_line(arc.cost);
    }
    if (fst.final_cost(state) == Transducer::kNever) continue;
    output.Write(std::to_string(state));
    end_line(fst.final_cost(state));
  }
  output.Close();
}

void EditFstText(const std::string& name, const ArcEditor& edit) {
  Input input(name);
  if (input.PeekBytes(kFstMagic.size()) == kFstMagic) {
    throw Error("{}: this FST is binary; pass it through fstprint", input.name());
  }
  LineReader reader(std::move(input));
  Output output("-");
  std::string start;  // The state of the first line.
  bool has_written = false;
  while (reader.Next()) {
    std::vector<std::string_view> fields = SplitWords(reader.line());
    if (fields.size() == 3 || fields.size() > 5 || !ParseNumber<int64_t>(fields[0])) {
      throw Error(
          "{}: expected 'source destination input output [cost]' or 'state [cost]' but found "
          "'{}'; use fstprint, without --acceptor",
          reader.Where(), Printable(reader.line()));
    }
    if (start.empty()) start = fields[0];
    try {
      if (fields.size() > 3 && !edit(fields[2], fields[3])) continue;
    } catch (Error& error) {
      error.AddContext(reader.Where());
      throw;
    }
    // fstcompile would take another state for the start.
    if (!has_written && fields[0] != start) break;
    has_written = true;
    output.Write(fmt::format("{}\n", fmt::join(fields, "\t")));
  }
  if (start.empty()) {
    throw Error("{}: the FST is empty; check the step that made it", reader.name());
  }
  if (!has_written) {
    throw Error("{}: no arc is left at the start state; remove fewer words", reader.name());
  }
  output.Close();
}

}  // namespace hearken
