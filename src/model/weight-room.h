#pragma once
#include <cstddef>
#include <string_view>

#include "base/host-memory.h"
#include "matrix/backend.h"

namespace hearken {

// Throws OutOfMemory, with the whole figure, unless the device has room for a network's weights.
// `what` names them.
inline void RequireRoomForWeights(const Backend& backend, size_t bytes,
                                  std::string_view what = "the weights") {
  const size_t spare = backend.SpareMemory();
  if (bytes <= spare) return;
  throw OutOfMemory(
      "{} need {} ({} bytes) before any batch, but {} has {} to spare; raise any --max-memory "
      "beyond that, to leave room for batches, or {}",
      what, FormatBytes(bytes), bytes, backend.Description(), FormatBytes(spare),
      backend.is_gpu() ? "stop other jobs on the GPU, or give --use-gpu=no"
                       : "use a smaller network");
}

}  // namespace hearken
