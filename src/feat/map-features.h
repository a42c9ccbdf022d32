#pragma once
#include <functional>
#include <string>

#include "matrix/matrix.h"

namespace hearken {

// Returns new features, or none after putting the reason in `why_not`.
using FeatureMap =
    std::function<Matrix(const std::string& key, Matrix feats, std::string& why_not)>;

// Streams a table of features through `map`. Utterances with no frames, before or after, are
// named and skipped. `before_close` runs after the last one and may still fail the run.
void MapFeatures(const std::string& rspecifier, const std::string& wspecifier,
                 const FeatureMap& map, const std::function<void()>& before_close = {});

}  // namespace hearken
