#include "datadir/selection.h"

#include <numeric>
#include <unordered_map>

#include "base/counted.h"
#include "base/error.h"
#include "base/log.h"
#include "base/random.h"
#include "base/strings.h"

namespace hearken {
namespace {

// Each half of the range gets half of the count; the second takes what is odd.
void Spread(size_t first, size_t size, size_t count, Indices& chosen) {
  if (count == 0) return;
  if (size == 1) return chosen.push_back(first);
  Spread(first, size / 2, count / 2, chosen);
  Spread(first + size / 2, size - size / 2, count - count / 2, chosen);
}

}  // namespace

Indices IndexRange(size_t first, size_t count) {
  Indices indices(count);
  std::iota(indices.begin(), indices.end(), first);
  return indices;
}

Indices ShuffledIndices(size_t size, uint64_t seed) {
  Indices order = IndexRange(0, size);
  Random random(seed);
  for (size_t left = size; left > 1; --left)
    std::swap(order[left - 1], order[random.Next() % left]);
  return order;
}

Indices SpreadIndices(size_t size, size_t count) {
  HEARKEN_CHECK(count <= size);
  Indices chosen;
  Spread(0, size, count, chosen);
  return chosen;
}

std::vector<Indices> GroupIndices(std::span<const std::string_view> names) {
  std::vector<Indices> groups;
  std::unordered_map<std::string_view, size_t> group_of;
  for (size_t i = 0; i < names.size(); ++i) {
    const auto [found, is_new] = group_of.emplace(names[i], groups.size());
    if (is_new) groups.emplace_back();
    groups[found->second].push_back(i);
  }
  return groups;
}

std::vector<Indices> CutIntoJobs(size_t size, std::span<const std::string_view> speakers, int count,
                                 std::string_view source) {
  HEARKEN_CHECK(count > 0);
  const size_t parts = count;
  if (parts > size) {
    throw Error("{} has only {}, too few for {}; use at most {}", source,
                Counted(size, "utterance"), Counted(count, "job"), size);
  }
  std::vector<Indices> groups = GroupIndices(speakers);
  if (groups.size() < parts) {
    if (!groups.empty()) {
      LogInfo("{} has fewer speakers ({}) than jobs, so it is split by utterance", source,
              groups.size());
    }
    groups.clear();
    for (size_t i = 0; i < size; ++i) groups.push_back({i});
  }
  std::vector<Indices> jobs;
  size_t next = 0;
  size_t left = size;
  for (size_t parts_left = parts; parts_left > 0; --parts_left) {
    // Take a group while at least half of it fits an even share of what is left.
    Indices& part = jobs.emplace_back();
    do {
      part.insert(part.end(), groups[next].begin(), groups[next].end());
      ++next;
    } while (groups.size() - next >= parts_left &&
             (2 * part.size() + groups[next].size()) * parts_left <= 2 * left);
    left -= part.size();
  }
  return jobs;
}

int ParseCount(std::string_view text, std::string_view what, int least) {
  const std::optional<int> count = ParseNumber<int>(text);
  if (count && *count >= least) return *count;
  throw UsageError("{} must be {} or more, not '{}'", what, least, Printable(text));
}

}  // namespace hearken
