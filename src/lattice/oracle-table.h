#pragma once
#include <string>

#include "base/options.h"

namespace hearken {

struct OracleOptions {
  std::string word_symbol_table;
  std::string wildcard_symbols;
  std::string wildcard_symbols_list;
  std::string write_lattices;

  void Register(Options& options);
};

// Writes the words of each lattice's oracle path and its number of errors, and logs the overall
// rate. The arguments are table specifiers; those of the outputs may be empty.
void WriteOraclePaths(const OracleOptions& options, const std::string& lattices,
                      const std::string& references, const std::string& words,
                      const std::string& errors);

}  // namespace hearken
