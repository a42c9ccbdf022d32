#include "matrix/ctc-labels.h"

#include "base/error.h"

namespace hearken {

void CheckCtcLabels(std::span<const int32_t> labels, int tokens) {
  for (const int32_t label : labels) {
    if (label == 0) {
      throw Error("label 0 is the blank, which a transcript cannot hold; number the units from 1");
    }
    if (label < 0 || label >= tokens) {
      throw Error(
          "label {} is out of range for a network with {} outputs (the blank and units 1 to {}); "
          "make the labels and the network from the same units.txt",
          label, tokens, tokens - 1);
    }
  }
}

int64_t MinimumCtcFrames(std::span<const int32_t> labels) {
  auto frames = static_cast<int64_t>(labels.size());
  for (size_t i = 1; i < labels.size(); ++i) frames += labels[i] == labels[i - 1];
  return frames;
}

}  // namespace hearken
