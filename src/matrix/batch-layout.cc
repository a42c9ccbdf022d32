#include "matrix/batch-layout.h"

#include <cstdint>
#include <limits>
#include <utility>

#include "base/error.h"

namespace hearken {

BatchLayout::BatchLayout(std::vector<int> lengths) : lengths_(std::move(lengths)) {
  int64_t total = 0;
  for (int utterance = 0; utterance < size(); ++utterance) {
    if (length(utterance) <= 0) {
      throw Error("utterance {} of a batch has {} frames", utterance, length(utterance));
    }
    HEARKEN_CHECK(utterance == 0 || length(utterance) <= length(utterance - 1));
    total += length(utterance);
  }
  if (total > std::numeric_limits<int>::max()) {
    throw Error("a batch of {} frames is too large; put fewer utterances in each", total);
  }
  for (int active = size(); active > 0; --active) {
    while (steps() < length(active - 1)) offsets_.push_back(rows() + active);
  }
}

}  // namespace hearken
