#pragma once
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace hearken {

// The bytes that this process could still take: the least of what the machine has available,
// what its control groups allow and what is left of its address space limit. `root` is put
// before /proc and /sys.
size_t AvailableMemory(const std::string& root = "");

// As in "1.5 GiB".
std::string FormatBytes(size_t bytes);

// Takes "2G", "1.5GiB", "300M", "64k" or plain bytes; the units are powers of 1024.
std::optional<size_t> ParseBytes(std::string_view text);

}  // namespace hearken
