#include "table/key-checker.h"

#include "base/error.h"
#include "base/random.h"

namespace hearken {

void KeyChecker::Check(const std::string& key) {
  if (!hashes_.Insert(DeriveSeed(0, key))) {
    throw Error("duplicate key; remove or rename one of its entries");
  }
}

}  // namespace hearken
