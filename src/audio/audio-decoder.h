#pragma once
#include <cstdint>
#include <optional>

#include "audio/audio.h"

namespace hearken {

// About how many values a decoder returns at a time.
inline constexpr int kBlockValues = 1 << 15;

// One format's part of an AudioReader.
class AudioDecoder {
 public:
  virtual ~AudioDecoder() = default;

  // The next samples; none only at the end. Where files were joined, the rate and the channels may
  // change from one block to the next. The first block has them even if it is empty.
  virtual Audio Read() = 0;
  // May add up to `count` more samples to the block that Read last gave, which saves copying them.
  virtual void Extend(Audio& /*block*/, int64_t /*count*/) {}

  // Moves to a sample at or before `sample`, and returns which. Samples count at the first block's
  // rate. Nothing if it has not moved.
  virtual std::optional<int64_t> Seek(int64_t sample) = 0;

  // Whether a seek to the end gives the length, for the price of a few reads.
  virtual bool counts_exactly() const { return false; }

  // What the header suggests, for a progress bar; 0 if it does not say.
  virtual double expected_seconds() const { return 0; }

  // Known at the end: the data is damaged, or ends before it should.
  virtual bool cut_short() const = 0;
};

}  // namespace hearken
