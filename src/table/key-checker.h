#pragma once
#include <string>

#include "base/hash-set.h"

namespace hearken {

// Refuses a key that a stream has already had. It keeps only a 64-bit hash of each (among ten
// million keys, a false alarm has odds of 1 in 370,000).
class KeyChecker {
 public:
  // Throws; the caller adds the file and key.
  void Check(const std::string& key);

 private:
  HashSet hashes_;
};

}  // namespace hearken
