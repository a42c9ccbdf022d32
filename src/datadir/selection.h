#pragma once
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

// Ways to choose among the items of a list, and to share them out. Each gives indices.
namespace hearken {

using Indices = std::vector<size_t>;

// `count` indices, from `first` on.
Indices IndexRange(size_t first, size_t count);

// The indices below `size` in a random order, which is the same on every platform.
Indices ShuffledIndices(size_t size, uint64_t seed);

// `count` rising indices below `size`, spread about evenly: those that Kaldi's subsets take.
Indices SpreadIndices(size_t size, size_t count);

// The indices of each distinct name, in order of the names' first places.
std::vector<Indices> GroupIndices(std::span<const std::string_view> names);

// Cuts `size` utterances into `count` runs of about equal length. If `speakers` has the speaker of
// each, and there are enough speakers, none is divided. `source` is for messages.
std::vector<Indices> CutIntoJobs(size_t size, std::span<const std::string_view> speakers, int count,
                                 std::string_view source);

// A count from the command line. Throws UsageError unless it is at least `least`.
int ParseCount(std::string_view text, std::string_view what, int least = 1);

}  // namespace hearken
