#pragma once
#include <string>
#include <vector>

#include "table/table.h"

namespace hearken {

// Streams "utterance word..." lines, given an extended file name or a table specifier.
inline TableReader<std::vector<std::string>> OpenTranscripts(const std::string& name) {
  return TableReader<std::vector<std::string>>(IsTableSpecifier(name) ? name : "ark:" + name);
}

}  // namespace hearken
