#pragma once
#include <deque>
#include <span>
#include <vector>

#include "matrix/device-buffer.h"
#include "model/chunking.h"

namespace hearken {

// What one thread needs to run an encoder: a backend, which must outlive it, and buffers that keep
// their memory from batch to batch.
class Workspace {
 public:
  explicit Workspace(Backend& backend) : backend_(backend) {}

  Backend& backend() const { return backend_; }

  // An encoder numbers its buffers from 0.
  DeviceBuffer& Buffer(size_t index) {
    while (buffers_.size() <= index) buffers_.emplace_back(backend_);
    return buffers_[index];
  }

  void Release() {
    backend_.Synchronize();
    buffers_.clear();
    backend_.ReleaseScratch();
  }

 private:
  Backend& backend_;
  std::deque<DeviceBuffer> buffers_;
};

// Utterances of different lengths, each [frames, columns] in host memory. An encoder lays them out
// on the device as suits it.
using Sequences = std::span<const ConstMatrixView>;

// A streaming encoder's place in a segment. It starts empty.
using EncoderState = std::vector<float>;

// A segment's next chunks.
struct EncoderStep {
  ConstMatrixView input;
  // How many of its frames to score: whole chunks, which their look-ahead follows, or else all that
  // the segment has left.
  int frames;
  EncoderState* state;  // It moves on only if the whole batch succeeds.
};

// A network for inference, with its weights packed for one device and precision. It never changes,
// so threads share it.
class Encoder {
 public:
  virtual ~Encoder() = default;

  virtual int input_dim() const = 0;
  virtual int output_dim() const = 0;
  // Input frames from one output frame to the next.
  virtual int subsampling() const = 0;
  virtual int OutputFrames(int input_frames) const = 0;
  // Enough output frames to keep a CPU busy, and few enough to bound the memory.
  virtual int batch_frames() const { return 6000; }
  // Whether an input's result is the same, to the last bit, in any batch on a CPU.
  virtual bool is_batch_invariant() const { return false; }

  // The most device memory that Forward needs for the batch, beyond the weights.
  virtual size_t BatchBytes(Sequences inputs, const Backend& backend) const = 0;
  // A matrix for each input, which must be long enough to give a frame.
  virtual std::vector<Matrix> Forward(Sequences inputs, Workspace& workspace) const = 0;

  virtual Chunking chunking() const { return {}; }
  // For one that streams. Over a segment, the results are the rows that Forward gives.
  virtual std::vector<Matrix> Advance(std::span<const EncoderStep>, Workspace&) const {
    FailCheck("an encoder with chunks can advance", __FILE__, __LINE__);
  }
};

}  // namespace hearken
