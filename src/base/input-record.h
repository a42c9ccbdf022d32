#pragma once
#include <string>

// The files that a tool has read, so that it can refuse to replace or delete them. A file is known
// by its inode, size and time, whatever its name. Threads may share the record.
namespace hearken {

// Nothing is recorded before this call, so a program that links the library keeps no record.
void StartRecordingInputs();

// Also for a file that will be read later.
void RecordInput(const std::string& path);

// Exempts the file as it is now: it is state that the tool keeps, or its job is to edit it.
void AllowRewrite(const std::string& path);

bool IsProtectedInput(const std::string& path);

}  // namespace hearken
