#pragma once
#include <optional>
#include <vector>

#include "matrix/matrix.h"

namespace hearken {

// In speech a CTC model is now and then sure that a frame is not blank. In music or noise it only
// wavers. Scores are log-probabilities, with the blank first.

// For each frame, the highest cost of the blank within a second of it.
std::vector<float> MeasureSpeech(ConstMatrixView scores, double frame_shift);

// The scores with each frame that measures below `threshold` made blank; nothing if none does.
std::optional<Matrix> GateSpeech(ConstMatrixView scores, double frame_shift, float threshold);

}  // namespace hearken
