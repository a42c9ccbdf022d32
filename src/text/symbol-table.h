#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

namespace hearken {

// A two-way map between symbols and ids, stored as "symbol id" lines (words.txt, units.txt).
class SymbolTable {
 public:
  // By extended file name. A repeated symbol or id is an error that names the line.
  static SymbolTable Read(const std::string& name);

  // In order of id.
  void Write(const std::string& name) const;

  // Returns the symbol's id; a new symbol gets id_limit().
  int32_t Add(std::string_view symbol);

  // Both must be new.
  void Add(std::string_view symbol, int32_t id);

  std::optional<int32_t> Find(std::string_view symbol) const;

  // Null if no symbol has this id.
  const std::string* FindSymbol(int32_t id) const;

  // Throws an Error that names the table's file if no symbol has this id.
  const std::string& Symbol(int32_t id) const;

  int32_t size() const { return static_cast<int32_t>(ids_.size()); }
  int32_t id_limit() const { return id_limit_; }  // One more than the largest id.

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  std::string name_ = "the symbol table";
  std::unordered_map<std::string, int32_t, Hash, std::equal_to<>> ids_;
  std::unordered_map<int32_t, std::string> symbols_;
  int32_t id_limit_ = 0;
};

}  // namespace hearken
