#pragma once
#include <string>
#include <vector>

#include "train/epoch-record.h"

namespace hearken {

// The epochs of net-train's record, or else of the logs of Eesen's training scripts, which have no
// losses. None if the directory has neither.
std::vector<EpochRecord> ReadHistory(const std::string& experiment);

}  // namespace hearken
