#pragma once
#include <memory>
#include <string>

#include "io/byte-stream.h"

namespace hearken {

// A plain file is written aside and renamed into place at Close; a symbolic link stays, and its
// target is replaced. Devices, FIFOs and names of open descriptors are written directly.
// io/output-policy.h says which files are never replaced.
std::unique_ptr<ByteSink> WriteToFile(const std::string& path);

// Removes what killed writers of this file have left beside it. No other may be writing it.
void RemoveUnfinishedCopies(const std::string& path);

std::unique_ptr<ByteSink> WriteToStandardOutput();

}  // namespace hearken
