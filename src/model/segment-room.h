#pragma once
#include <array>

#include "base/host-memory.h"
#include "model/acoustic-model.h"

namespace hearken {

// Throws OutOfMemory unless the device has room, beside the model, for a segment of 30 s. For a
// caller that would rather take the CPU than lose its longer segments.
inline void RequireRoomForSegment(const AcousticModel& model, const Backend& backend) {
  const Encoder& encoder = *model.encoder;
  const ConstMatrixView shape(nullptr, 30 * model.sample_rate() / model.frontend->frame_step(),
                              encoder.input_dim());
  const size_t bytes = encoder.BatchBytes(std::array{shape}, backend);
  if (bytes <= backend.SpareMemory()) return;
  throw OutOfMemory("a long segment needs {}, but the weights leave {}", FormatBytes(bytes),
                    FormatBytes(backend.SpareMemory()));
}

}  // namespace hearken
