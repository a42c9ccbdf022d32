#include "text/symbol-table.h"

#include <algorithm>
#include <limits>
#include <vector>

#include "base/error.h"
#include "base/strings.h"
#include "io/line-reader.h"
#include "io/output.h"

namespace hearken {

SymbolTable SymbolTable::Read(const std::string& name) {
  SymbolTable table;
  LineReader lines(name);
  table.name_ = lines.name();
  while (lines.Next()) {
    const std::vector<std::string_view> fields = SplitWords(lines.line());
    const std::optional<int> id = fields.size() == 2 ? ParseNumber<int>(fields[1]) : std::nullopt;
    if (!id) {
      throw Error("{}: expected a symbol and its id but found '{}'", lines.Where(),
                  Printable(lines.line()));
    }
    try {
      table.Add(fields[0], *id);
    } catch (Error& error) {
      error.AddContext(lines.Where());
      throw;
    }
  }
  // Graphs have arrays that are indexed by id.
  constexpr int32_t kMostUnusedIds = 1 << 22;
  if (table.id_limit() - table.size() > kMostUnusedIds) {
    throw Error(
        "{} has {} symbols but ids up to {}, and the limit is {} unused ids; number the symbols "
        "from 0 up",
        table.name_, table.size(), table.id_limit() - 1, kMostUnusedIds);
  }
  return table;
}

void SymbolTable::Write(const std::string& name) const {
  std::vector<int32_t> ids;
  ids.reserve(symbols_.size());
  for (const auto& [id, symbol] : symbols_) ids.push_back(id);
  std::sort(ids.begin(), ids.end());
  Output output(name);
  for (const int32_t id : ids) output.Write(fmt::format("{} {}\n", Symbol(id), id));
  output.Close();
}

int32_t SymbolTable::Add(std::string_view symbol) {
  if (const std::optional<int32_t> id = Find(symbol)) return *id;
  Add(symbol, id_limit_);
  return id_limit_ - 1;
}

void SymbolTable::Add(std::string_view symbol, int32_t id) {
  if (id < 0 || id == std::numeric_limits<int32_t>::max()) {
    throw Error("the id {} of '{}' is out of range; ids count up from 0", id, Printable(symbol));
  }
  if (const std::optional<int32_t> other = Find(symbol)) {
    throw Error("the symbol '{}' already has the id {}; list it once", Printable(symbol), *other);
  }
  if (const std::string* other = FindSymbol(id)) {
    throw Error("the id {} already belongs to '{}'; give '{}' one of its own", id,
                Printable(*other), Printable(symbol));
  }
  ids_.emplace(symbol, id);
  symbols_.emplace(id, symbol);
  id_limit_ = std::max(id_limit_, id + 1);
}

std::optional<int32_t> SymbolTable::Find(std::string_view symbol) const {
  const auto found = ids_.find(symbol);
  return found == ids_.end() ? std::nullopt : std::optional(found->second);
}

const std::string* SymbolTable::FindSymbol(int32_t id) const {
  const auto found = symbols_.find(id);
  return found == symbols_.end() ? nullptr : &found->second;
}

const std::string& SymbolTable::Symbol(int32_t id) const {
  if (const std::string* symbol = FindSymbol(id)) return *symbol;
  throw Error("{} has no symbol with the id {}; use the table that the ids were made with", name_,
              id);
}

}  // namespace hearken
