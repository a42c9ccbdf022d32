#pragma once
#include <string>

#include "base/options.h"
#include "lm/arpa.h"

namespace hearken {

struct ArpaToFstOptions {
  ArpaOptions arpa;
  bool natural_base = true;
  std::string disambiguation_symbol;
  std::string read_symbol_table;
  std::string write_symbol_table;
  bool keep_symbols = false;
  bool sort_by_input = true;
  void Register(Options& options);
};

// Converts an ARPA file to G, with the conventions of Eesen's and Kaldi's arpa2fst. Both names
// are extended file names.
void ConvertArpaToFst(const std::string& arpa_name, const std::string& fst_name,
                      const ArpaToFstOptions& options);

}  // namespace hearken
