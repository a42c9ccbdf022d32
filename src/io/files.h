#pragma once
#include <string>

namespace hearken {

// The few file-system calls that tools need, with Hearken's errors.
bool FileExists(const std::string& path);

// Creates the directory and any missing parents.
void MakeDirectories(const std::string& path);

// Does nothing if there is no such file.
void RemoveFile(const std::string& path);

}  // namespace hearken
