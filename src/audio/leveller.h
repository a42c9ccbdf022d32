#pragma once
#include <span>

namespace hearken {

// Amplifies the stretches of a segment that stay more than 18 dB below its peak for a second, as a
// quiet voice after a loud one does. The pauses within a segment are too short to count.
void LevelSegment(std::span<float> samples, int sample_rate);

}  // namespace hearken
