#include "model/lstm/chunk-windows.h"

#include <algorithm>
#include <functional>
#include <numeric>

#include "base/error.h"

namespace hearken {

ChunkWindows::ChunkWindows(Chunking chunking, const BatchLayout& input, std::span<const int> scored)
    : utterances(input.size()) {
  HEARKEN_CHECK(chunking.streams() && std::ssize(scored) == input.size());
  std::iota(utterances.begin(), utterances.end(), 0);
  std::ranges::stable_sort(utterances, std::greater(), [&](int i) { return scored[i]; });
  std::vector<int> lengths;
  for (const int source : utterances) {
    HEARKEN_CHECK(scored[source] <= input.length(source));
    for (int first = 0; first < scored[source]; first += chunking.frames)
      origins.push_back({static_cast<int>(lengths.size()), first});
    lengths.push_back(scored[source]);
  }
  frames = BatchLayout(lengths);

  const auto length_of = [&](const Origin& origin) {
    return std::min(chunking.frames + chunking.look_ahead,
                    input.length(utterances[origin.utterance]) - origin.first_frame);
  };
  std::ranges::stable_sort(origins, std::greater(), length_of);
  lengths.resize(origins.size());
  std::ranges::transform(origins, lengths.begin(), length_of);
  windows = BatchLayout(lengths);

  input_rows.resize(windows.rows());
  frame_rows.resize(windows.rows(), -1);
  window_rows.resize(frames.rows());
  for (int window = 0; window < windows.size(); ++window) {
    const auto [utterance, first] = origins[window];
    for (int offset = 0; offset < lengths[window]; ++offset) {
      const int row = windows.row(window, lengths[window] - 1 - offset);
      input_rows[row] = input.row(utterances[utterance], first + offset);
      if (offset >= chunking.frames || first + offset >= frames.length(utterance)) continue;
      frame_rows[row] = frames.row(utterance, first + offset);
      window_rows[frame_rows[row]] = row;
    }
  }
}

}  // namespace hearken
