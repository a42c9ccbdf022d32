#include "io/key-checker.h"

#include <algorithm>

#include "base/error.h"
#include "base/random.h"

namespace hearken {

bool KeyChecker::Insert(uint64_t hash) {
  const size_t mask = slots_.size() - 1;
  size_t slot = hash & mask;
  while (slots_[slot] != 0 && slots_[slot] != hash) slot = (slot + 1) & mask;
  return std::exchange(slots_[slot], hash) == 0;
}

void KeyChecker::Check(const std::string& key) {
  if (++count_ > slots_.size() / 4 * 3) {
    const size_t size = std::max<size_t>(256, 2 * slots_.size());
    for (const uint64_t hash : std::exchange(slots_, std::vector<uint64_t>(size))) {
      if (hash != 0) Insert(hash);
    }
  }
  if (!Insert(std::max<uint64_t>(1, DeriveSeed(0, key)))) {
    throw Error("duplicate key; remove or rename one of its entries");
  }
}

}  // namespace hearken
