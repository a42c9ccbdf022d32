#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/options.h"
#include "lattice/lattice.h"
#include "table/table.h"
#include "text/symbol-table.h"

namespace hearken {

// Where best paths go. Each name may be empty.
struct PathOutputs {
  std::string words;       // Table specifier.
  std::string alignments;  // Table specifier.
  std::string word_symbol_table;

  void Register(Options& options);
};

// Writes and logs the best path of each utterance.
class PathWriter {
 public:
  explicit PathWriter(const PathOutputs& outputs);

  void Write(const std::string& key, const Path& path);

  // Publishes the tables and logs the mean costs.
  void Close();

 private:
  std::optional<SymbolTable> symbols_;
  TableWriter<std::vector<int32_t>> words_;
  TableWriter<std::vector<int32_t>> alignments_;
  double graph_cost_ = 0;
  double acoustic_cost_ = 0;
  int64_t frames_ = 0;
};

}  // namespace hearken
