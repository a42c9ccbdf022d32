#pragma once
#include <memory>
#include <span>

#include "feat/speaker-cmvn.h"
#include "matrix/matrix.h"

namespace hearken {

// What a front end remembers from one segment of a recording to the next.
struct FrontendState {
  SpeakerHistory speaker;
};

// An encoder's input for a segment.
struct FrontendOutput {
  Matrix rows;
  int first_row = 0;  // So many are left out at the start. Some may be at the end too.
};

// Makes one segment's rows as its samples come.
class FrontendStream {
 public:
  virtual ~FrontendStream() = default;

  // The rows that these samples settle, or with `ends` all that are left. Over the segment they are
  // those of Frontend::Compute, to the last bit.
  virtual Matrix Push(std::span<const float> samples, bool ends) = 0;
};

// From samples to an encoder's input. Threads may share it.
class Frontend {
 public:
  virtual ~Frontend() = default;

  virtual int sample_rate() const = 0;
  // In samples: from one row to the next, and the fewest that give a row.
  virtual int frame_step() const = 0;
  virtual int frame_length() const = 0;

  // Whether a segment of speech should go through LevelSegment first.
  virtual bool needs_even_level() const { return false; }

  // Samples are mono, with a full scale of 32768. Too few give no rows.
  virtual FrontendOutput Compute(std::span<const float> samples, FrontendState& state) const = 0;

  // Whether a row depends on no more than a few frames after it. Only then can there be a stream,
  // which the front end must outlive.
  virtual bool is_causal() const { return false; }
  virtual std::unique_ptr<FrontendStream> OpenStream() const { return nullptr; }

  // Log energies of [frames, bands], from the lowest band, for pictures.
  virtual Matrix Spectrogram(std::span<const float> samples) const = 0;
};

}  // namespace hearken
