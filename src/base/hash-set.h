#pragma once
#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

namespace hearken {

// A set of well-mixed 64-bit hashes, in 11 to 22 bytes for each.
class HashSet {
 public:
  // False if it was there already.
  bool Insert(uint64_t hash) {
    if (Contains(hash)) return false;
    if (++count_ > slots_.size() / 4 * 3) {
      const size_t size = std::max<size_t>(256, 2 * slots_.size());
      for (const uint64_t old : std::exchange(slots_, std::vector<uint64_t>(size))) {
        if (old != 0) slots_[SlotOf(old)] = old;
      }
    }
    slots_[SlotOf(hash)] = Stored(hash);
    return true;
  }

  bool Contains(uint64_t hash) const { return !slots_.empty() && slots_[SlotOf(hash)] != 0; }

 private:
  static uint64_t Stored(uint64_t hash) { return std::max<uint64_t>(hash, 1); }

  size_t SlotOf(uint64_t hash) const {
    const size_t mask = slots_.size() - 1;
    size_t slot = Stored(hash) & mask;
    while (slots_[slot] != 0 && slots_[slot] != Stored(hash)) slot = (slot + 1) & mask;
    return slot;
  }

  std::vector<uint64_t> slots_;  // Open addressing; a power of two in size, and 0 where empty.
  size_t count_ = 0;
};

}  // namespace hearken
