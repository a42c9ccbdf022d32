#pragma once
#include <span>

#include "recognizer/stream/batch-recognizer.h"

namespace hearken {

// Fits the confidences, and the thresholds of speech and of rejection, to validation utterances as
// recorded and with noise. `settings` has the graph and its tuned weights, which gave `error_rate`
// errors in a word.
Calibration Calibrate(const AcousticModel& model, Backend& backend,
                      BatchRecognizer::Settings settings,
                      std::span<const CorpusUtterance> utterances, double error_rate);

}  // namespace hearken
