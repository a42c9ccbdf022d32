#pragma once
#include <string>

#include "datadir/field-map.h"

namespace hearken {

// Prints the lines of `in` with each chosen field replaced by the rest of its line in `map`. Both
// are extended file names. A field that the map lacks is an error, or with `permissive` is kept.
void ApplyTokenMap(const std::string& map, const std::string& in, const FieldMapOptions& options,
                   bool permissive);

}  // namespace hearken
