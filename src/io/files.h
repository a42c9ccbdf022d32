#pragma once
#include <string>
#include <string_view>
#include <vector>

namespace hearken {

// The few file-system calls that tools need, with Hearken's errors.
bool FileExists(const std::string& path);
bool IsDirectory(const std::string& path);
bool IsRegularFile(const std::string& path);  // Not a FIFO or a device, which may never end.
bool IsLink(const std::string& path);

// Whether both exist and are one file or directory.
bool IsSameFile(const std::string& path, const std::string& other);

// A file that the tool keeps for itself, and so may replace or remove later.
std::string ReadOwnFile(const std::string& path);

// Whether such a file exists and reads as exactly `bytes`.
bool FileHolds(const std::string& path, std::string_view bytes);

// The names in a directory, in byte order, without "." and "..".
std::vector<std::string> ListDirectory(const std::string& path);

// Creates the directory and any missing parents.
void MakeDirectories(const std::string& path);

// Does nothing if there is no such file. Throws if it is an input of this tool or a recording.
void RemoveFile(const std::string& path);

}  // namespace hearken
