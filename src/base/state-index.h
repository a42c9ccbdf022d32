#pragma once
#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <vector>

#include "base/random.h"

namespace hearken {

// Numbers the graph states of one frame in order of arrival. It is an open-addressed hash table
// whose size follows the frame's, so it stays in the cache however large the graph is.
template <typename State>
class StateIndex {
 public:
  int32_t size() const { return static_cast<int32_t>(states_.size()); }
  const std::vector<State>& states() const { return states_; }
  State operator[](int32_t number) const { return states_[number]; }

  void Clear(size_t expected_size) {
    states_.clear();
    Resize(expected_size);
  }

  // The number of `state`. A new state gets size().
  int32_t Insert(State state) {
    Slot& slot = Find(state);
    if (slot.successor != 0) return slot.successor - 1;
    states_.push_back(state);
    slot = {state, size()};
    if (states_.size() > mask_ / 2) [[unlikely]] {
      Grow();
    }
    return size() - 1;
  }

 private:
  struct Slot {
    State state;
    int32_t successor;  // The state's number plus one, or 0 in a free slot.
  };

  Slot& Find(State state) {
    size_t i = static_cast<uint64_t>(state) * kGoldenRatio64 >> shift_;
    while (slots_[i].successor != 0 && slots_[i].state != state) i = (i + 1) & mask_;
    return slots_[i];
  }

  void Resize(size_t expected_size) {
    const size_t count = std::bit_ceil(std::max<size_t>(4 * expected_size, 128));
    if (slots_.size() < count) slots_.resize(count);
    std::memset(slots_.data(), 0, count * sizeof(Slot));
    mask_ = count - 1;
    shift_ = 64 - std::countr_zero(count);
  }

  [[gnu::noinline]] void Grow() {
    Resize(2 * states_.size());
    for (int32_t i = 0; i < size(); ++i) Find(states_[i]) = {states_[i], i + 1};
  }

  std::vector<State> states_;
  std::vector<Slot> slots_;
  size_t mask_ = 0;
  size_t shift_ = 0;
};

}  // namespace hearken
