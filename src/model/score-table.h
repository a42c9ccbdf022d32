#pragma once
#include <span>
#include <string>

#include "model/encoder.h"

namespace hearken {

// Runs a table of features through an encoder, in order and in batches of bounded size.
// `log_priors`, which may be empty, are subtracted from each frame.
void ScoreTable(const Encoder& encoder, Backend& backend, std::span<const float> log_priors,
                const std::string& rspecifier, const std::string& wspecifier);

}  // namespace hearken
