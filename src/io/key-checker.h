#pragma once
#include <cstdint>
#include <string>
#include <vector>

namespace hearken {

// Refuses a key that a stream has already had. It keeps only a 64-bit hash of each (among ten
// million keys, a false alarm has odds of 1 in 370,000).
class KeyChecker {
 public:
  // Throws; the caller adds the file and key.
  void Check(const std::string& key);

 private:
  // False if the hash was there already.
  bool Insert(uint64_t hash);

  std::vector<uint64_t> slots_;  // Open addressing; a power of two in size, 0 for an empty slot.
  size_t count_ = 0;
};

}  // namespace hearken
