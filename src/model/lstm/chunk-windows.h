#pragma once
#include <cstdint>
#include <span>
#include <vector>

#include "matrix/batch-layout.h"
#include "model/chunking.h"

namespace hearken {

// How a batch goes through a latency-controlled BiLSTM (Zhang and others, 2016). A window is a
// chunk and its look-ahead. Every layer works on the rows of the windows. The backward direction
// starts afresh at the end of each window. The forward one runs on through the chunks, and gives
// zeros for the look-ahead (the "forward approximation" of Xue and Yan, 2017). So each direction
// is a one-way LSTM, on a layout of its own.
struct ChunkWindows {
  // `input` has the frames that there are, and `scored` how many of each utterance's are wanted;
  // the rest are only look-ahead.
  ChunkWindows(Chunking chunking, const BatchLayout& input, std::span<const int> scored);
  ChunkWindows(Chunking chunking, const BatchLayout& input)
      : ChunkWindows(chunking, input, input.lengths()) {}

  BatchLayout frames;           // The wanted ones.
  std::vector<int> utterances;  // For each of its utterances, that of `input`.
  BatchLayout windows;          // Each from its last frame to its first.
  struct Origin {
    int utterance;  // Of `frames`.
    int first_frame;
  };
  std::vector<Origin> origins;  // For each window.

  // For Backend::GatherRows.
  std::vector<int32_t> input_rows;   // For each row of `windows`.
  std::vector<int32_t> frame_rows;   // For each row of `windows`; -1 in the look-ahead.
  std::vector<int32_t> window_rows;  // For each row of `frames`.
};

}  // namespace hearken
