#pragma once
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "base/random.h"

namespace hearken {

// Maps pairs of integers to non-negative ids: the edges of a trie, or the states of a product of
// two machines. Open addressing, so that a look-up costs about one cache miss.
class PairMap {
 public:
  static constexpr int32_t kMissing = -1;

  int32_t Find(int32_t first, int32_t second) const { return slots_[Locate(first, second)].id; }

  // Gives the pair `id` unless it has one already. Returns the id that it has.
  int32_t Insert(int32_t first, int32_t second, int32_t id) {
    if (size_ * 3 >= slots_.size() * 2) Grow();
    Slot& slot = slots_[Locate(first, second)];
    if (slot.id == kMissing) {
      slot = {first, second, id};
      ++size_;
    }
    return slot.id;
  }

 private:
  struct Slot {
    int32_t first = 0;
    int32_t second = 0;
    int32_t id = kMissing;
  };

  size_t Locate(int32_t first, int32_t second) const {
    const size_t mask = slots_.size() - 1;
    size_t at = Scramble(static_cast<uint64_t>(first) << 32 | static_cast<uint32_t>(second)) & mask;
    while (slots_[at].id != kMissing &&
           (slots_[at].first != first || slots_[at].second != second)) {
      at = (at + 1) & mask;
    }
    return at;
  }

  void Grow() {
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(slots_.size() * 2))) {
      if (slot.id != kMissing) slots_[Locate(slot.first, slot.second)] = slot;
    }
  }

  std::vector<Slot> slots_ = std::vector<Slot>(16);  // A power of two.
  size_t size_ = 0;
};

}  // namespace hearken
