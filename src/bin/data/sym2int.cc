#include "base/counted.h"
#include "base/strings.h"
#include "base/tool.h"
#include "datadir/field-map.h"
#include "text/symbol-table.h"

namespace hearken {
namespace {

std::optional<int> FindOovId(const SymbolTable& table, const std::string& oov) {
  if (oov.empty()) return std::nullopt;
  if (const std::optional<int> id = table.Find(oov)) return id;
  const std::optional<int> id = ParseNumber<int>(oov);
  if (id && table.FindSymbol(*id) != nullptr) return id;
  throw Error("--map-oov={} is neither a symbol nor an id of the table", Printable(oov));
}

void Run(CommandLine& cli) {
  cli.Describe("Replace symbols in lines of text with their ids, writing to standard output.",
               "sym2int --field=2- --map-oov='<UNK>' lang/words.txt data/train/text");
  cli.AcceptScriptOptions({{"-f", "--field"}});
  FieldMapOptions options;
  options.Register(cli);
  std::string oov;
  cli.Add("map-oov", &oov,
          "The symbol or id for words that the table lacks; without this they are an error.");
  const auto arguments = cli.Parse("symbol-table", "[text]");
  const std::string& table_name = arguments[0];

  const SymbolTable table = SymbolTable::Read(table_name);
  const std::optional<int> oov_id = FindOovId(table, oov);
  int64_t replaced = 0;
  std::string first_replaced;
  MapFields(arguments[1], "-", options, [&](std::string_view word) {
    if (const std::optional<int> id = table.Find(word)) return std::to_string(*id);
    if (!oov_id) {
      throw Error("'{}' is not in {}; add it, or see --map-oov and --field", Printable(word),
                  table_name);
    }
    if (replaced++ == 0) first_replaced = Printable(word);
    return std::to_string(*oov_id);
  });
  if (replaced > 0) {
    LogWarning("replaced {} with {}, starting with '{}'", Counted(replaced, "unknown word"), oov,
               first_replaced);
  }
}

}  // namespace
}  // namespace hearken

int main(int argc, char** argv) { return hearken::RunTool(argc, argv, hearken::Run); }
