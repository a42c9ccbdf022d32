#pragma once
#include <functional>
#include <string>
#include <string_view>

#include "base/options.h"

namespace hearken {

struct FieldMapOptions {
  std::string field = "1-";

  void Register(Options& options);
};

// Copies the lines of `in` to `out`, both extended file names, with each chosen field replaced by
// what `map` makes of it. Errors from `map` gain the file and line.
void MapFields(const std::string& in, const std::string& out, const FieldMapOptions& options,
               const std::function<std::string(std::string_view)>& map);

}  // namespace hearken
