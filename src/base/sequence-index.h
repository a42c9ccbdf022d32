#pragma once
#include <cstdint>
#include <span>
#include <vector>

#include "base/ragged.h"

namespace hearken {

// Numbers distinct sequences of integers in order of arrival. Lattice algorithms encode a state as
// such a sequence to find out whether they have made it before.
class SequenceIndex {
 public:
  int32_t size() const { return sequences_.size(); }
  size_t bytes() const;

  // The number of `sequence`. A new one is copied and gets size().
  int32_t Insert(std::span<const int32_t> sequence);

  // Valid until the next Insert.
  std::span<const int32_t> operator[](int32_t number) const { return sequences_[number]; }

  // All the sequences, end to end.
  std::span<const int32_t> values() const { return sequences_.values(); }

 private:
  struct Slot {
    uint32_t hash = 0;
    int32_t number = -1;
  };

  void Grow();

  Ragged<int32_t> sequences_;
  std::vector<Slot> slots_ = std::vector<Slot>(64);
};

// Quantises a cost to an integer. Costs with the same result are within `delta` of each other, or
// as close as floats of their size can be.
int32_t SpellCost(double cost, float delta);

}  // namespace hearken
