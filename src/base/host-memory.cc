#include "base/host-memory.h"

#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstdint>
#include <fstream>
#include <limits>

#include "base/strings.h"

namespace hearken {
namespace {

// The number after `name` on one of a file's lines, or with no name the file's first word.
std::optional<uint64_t> ReadField(const std::string& path, std::string_view name = "") {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    const std::vector<std::string_view> words = SplitWords(line);
    if (name.empty() && !words.empty()) return ParseNumber<uint64_t>(words[0]);
    if (words.size() >= 2 && words[0] == name) return ParseNumber<uint64_t>(words[1]);
  }
  return std::nullopt;
}

uint64_t SaturatingSubtract(uint64_t amount, uint64_t used) {
  return amount - std::min(amount, used);
}

struct GroupFiles {
  const char* mount;
  const char* limit;
  const char* usage;
  const char* stat_prefix;
};

// A group is bound by its ancestors' limits too. The page cache counts as used, but can be
// reclaimed.
uint64_t LeftInGroups(const std::string& root, const GroupFiles& files, std::string group) {
  uint64_t least = std::numeric_limits<uint64_t>::max();
  while (true) {
    const std::string dir = fmt::format("{}{}{}/", root, files.mount, group);
    if (const std::optional<uint64_t> limit = ReadField(dir + files.limit)) {
      uint64_t used = ReadField(dir + files.usage).value_or(0);
      for (const char* kind : {"active_file", "inactive_file"}) {
        used = SaturatingSubtract(
            used,
            ReadField(dir + "memory.stat", std::string(files.stat_prefix) + kind).value_or(0));
      }
      least = std::min(least, SaturatingSubtract(*limit, used));
    }
    const size_t slash = group.rfind('/');
    if (slash == std::string::npos) return least;
    group.resize(slash);
  }
}

}  // namespace

size_t AvailableMemory(const std::string& root) {
  constexpr uint64_t kKiB = 1024;
  uint64_t least = std::numeric_limits<size_t>::max() / 2;
  if (const auto machine = ReadField(root + "/proc/meminfo", "MemAvailable:"))
    least = *machine * kKiB;

  constexpr GroupFiles kVersion2{"/sys/fs/cgroup", "memory.max", "memory.current", ""};
  constexpr GroupFiles kVersion1{"/sys/fs/cgroup/memory", "memory.limit_in_bytes",
                                 "memory.usage_in_bytes", "total_"};
  std::ifstream groups(root + "/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const std::vector<std::string_view> fields = Split(line, ':');
    if (fields.size() != 3 || !(fields[1].empty() || fields[1] == "memory")) continue;
    least = std::min(least, LeftInGroups(root, fields[1].empty() ? kVersion2 : kVersion1,
                                         std::string(fields[2])));
  }

  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
    const uint64_t mapped = ReadField(root + "/proc/self/status", "VmSize:").value_or(0) * kKiB;
    least = std::min(least, SaturatingSubtract(limit.rlim_cur, mapped));
  }
  return least;
}

std::string FormatBytes(size_t bytes) {
  if (bytes < 1024) return fmt::format("{} bytes", bytes);
  double amount = bytes / 1024.0;
  const char* unit = "KMGTPE";
  for (; amount >= 1024; ++unit) amount /= 1024;
  return fmt::format("{:.1f} {}iB", amount, *unit);
}

std::optional<size_t> ParseBytes(std::string_view text) {
  for (const std::string_view suffix : {"B", "b", "i"}) {
    if (text.ends_with(suffix)) text.remove_suffix(1);
  }
  if (text.empty()) return std::nullopt;
  const auto letter = static_cast<char>(std::toupper(static_cast<unsigned char>(text.back())));
  const size_t unit = std::string_view("KMGT").find(letter);
  const int power = unit == std::string_view::npos ? 0 : static_cast<int>(unit) + 1;
  const std::optional<double> amount =
      ParseNumber<double>(text.substr(0, text.size() - (power > 0)));
  if (!amount) return std::nullopt;
  const double bytes = std::ldexp(*amount, 10 * power);
  if (!(bytes >= 1 && bytes < 0x1p62)) return std::nullopt;
  return static_cast<size_t>(bytes);
}

}  // namespace hearken
