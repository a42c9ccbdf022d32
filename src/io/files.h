#pragma once
#include <string>
#include <string_view>
#include <vector>

namespace hearken {

// The few file-system calls that tools need, with Hearken's errors.
bool FileExists(const std::string& path);
bool IsDirectory(const std::string& path);
bool IsLink(const std::string& path);

// Whether both exist and are one file or directory.
bool IsSameFile(const std::string& path, const std::string& other);

// Whether the file exists and reads as exactly `bytes`.
bool FileHolds(const std::string& path, std::string_view bytes);

// The names in a directory, in byte order, without "." and "..".
std::vector<std::string> ListDirectory(const std::string& path);

// Creates the directory and any missing parents.
void MakeDirectories(const std::string& path);

// Does nothing if there is no such file.
void RemoveFile(const std::string& path);

}  // namespace hearken
