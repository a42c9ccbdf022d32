#include "base/strings.h"
#include "base/tool.h"
#include "datadir/field-map.h"
#include "text/symbol-table.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe("Replace ids in lines of text with their symbols, writing to standard output.",
                 "int2sym --field=2- graph/words.txt decode/words.tra");
    cli.AcceptScriptOptions({{"-f", "--field"}});
    hearken::FieldMapOptions options;
    options.Register(cli);
    const auto [table_name, in] = cli.Parse("symbol-table", "[text]");

    const auto table = hearken::SymbolTable::Read(table_name);
    hearken::MapFields(in, "-", options, [&](std::string_view word) {
      if (const std::optional<int> id = hearken::ParseNumber<int>(word)) return table.Symbol(*id);
      throw hearken::Error("'{}' is not an id; if lines start with a key, give --field=2-",
                           hearken::Printable(word));
    });
  });
}
