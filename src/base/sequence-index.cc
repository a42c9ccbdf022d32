#include "base/sequence-index.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#include "base/random.h"

namespace hearken {

size_t SequenceIndex::bytes() const {
  return values().size_bytes() + sequences_.offsets().size_bytes() + slots_.size() * sizeof(Slot);
}

int32_t SequenceIndex::Insert(std::span<const int32_t> sequence) {
  uint64_t sum = sequence.size();
  for (const int32_t value : sequence) sum = (sum + static_cast<uint32_t>(value)) * kGoldenRatio64;
  const auto hash = static_cast<uint32_t>(Scramble(sum));
  const size_t mask = slots_.size() - 1;
  size_t i = hash & mask;
  for (; slots_[i].number >= 0; i = (i + 1) & mask) {
    if (slots_[i].hash != hash) continue;
    const std::span<const int32_t> known = sequences_[slots_[i].number];
    if (std::equal(known.begin(), known.end(), sequence.begin(), sequence.end())) {
      return slots_[i].number;
    }
  }
  slots_[i] = {hash, size()};
  sequences_.Append(sequence);
  if (2 * static_cast<size_t>(size()) > slots_.size()) Grow();
  return size() - 1;
}

void SequenceIndex::Grow() {
  const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(2 * slots_.size()));
  const size_t mask = slots_.size() - 1;
  for (const Slot& slot : old) {
    if (slot.number < 0) continue;
    size_t i = slot.hash & mask;
    while (slots_[i].number >= 0) i = (i + 1) & mask;
    slots_[i] = slot;
  }
}

int32_t SpellCost(double cost, float delta) {
  constexpr double kLargest = std::numeric_limits<float>::max();
  const double rounded = std::floor(cost / delta + 0.5) * delta;
  return std::bit_cast<int32_t>(static_cast<float>(std::clamp(rounded, -kLargest, kLargest)));
}

}  // namespace hearken
