#pragma once

namespace hearken {

// How a streaming encoder takes its input: it scores `frames` frames at a time, once it has the
// `look_ahead` frames after them. With no frames, it needs the whole segment.
struct Chunking {
  static constexpr int kMostFrames = 200;  // In each of the two.
  static constexpr int kMostOverlap = 8;   // The look-ahead is at most so many chunks.

  int frames = 0;
  int look_ahead = 0;

  bool streams() const { return frames > 0; }
  bool is_within_limits() const {
    return frames >= 1 && frames <= kMostFrames && look_ahead >= 0 && look_ahead <= kMostFrames &&
           look_ahead <= kMostOverlap * frames;
  }
  bool operator==(const Chunking&) const = default;
};

}  // namespace hearken
