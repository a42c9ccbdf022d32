#pragma once
#include <string>
#include <vector>

#include "model/encoder.h"
#include "model/pretrained/encoder-arrays.h"
#include "model/pretrained/encoder-config.h"

namespace hearken {

// What the families of pretrained encoders share. With `layers`, in rising order, the output is the
// features after each of those numbers of blocks, side by side, as hidden_states has them in
// transformers. With none it is log-probabilities, the blank first.
class TransformerEncoder : public Encoder {
 public:
  TransformerEncoder(EncoderConfig config, std::vector<int> layers, PackedArrays arrays)
      : config_(std::move(config)), layers_(std::move(layers)), arrays_(std::move(arrays)) {}

  int output_dim() const final {
    return layers_.empty() ? config_.outputs : static_cast<int>(layers_.size()) * config_.width;
  }
  // Each weight then serves enough frames to hide its fetching.
  int batch_frames() const final { return 500; }
  bool is_batch_invariant() const final { return true; }
  size_t BatchBytes(Sequences inputs, const Backend& backend) const final;
  std::vector<Matrix> Forward(Sequences inputs, Workspace& workspace) const final;

 protected:
  // One batch on its way through the blocks.
  class Pass {
   public:
    // The workspace's buffers. All but the first two are the families' to use as they like.
    enum Buffer { kStream, kTaps, kNormed, kWide, kBranch, kEven, kOdd, kExtra };

    Pass(const PackedArrays& arrays, Workspace& workspace, std::vector<int> lengths, int width,
         int tap_cols);

    Backend& backend() const { return workspace_.backend(); }
    EncoderOps& ops() const { return backend().encoder_ops(); }
    std::span<const int> lengths() const { return lengths_; }
    int rows() const { return stream_.rows(); }
    DeviceView stream() const { return stream_; }  // The residual stream, [rows, width].
    // The layers' features, side by side.
    DeviceView taps() const { return taps_; }
    // One sequence's rows of a batch's.
    DeviceView RowsOf(DeviceView batch, size_t sequence) const {
      return batch.Rows(starts_[sequence], lengths_[sequence]);
    }

    DeviceView Resize(Buffer buffer, int rows, size_t cols) const {
      return workspace_.Buffer(buffer).Resize(rows, cols);
    }
    void Dense(const std::string& name, ConstDeviceView input, DeviceView output,
               Nonlinearity nonlinearity = Nonlinearity::kNone) const;
    DeviceView Dense(const std::string& name, ConstDeviceView input, Buffer output,
                     Nonlinearity nonlinearity = Nonlinearity::kNone) const;
    // The layers NAME.up and NAME.down, into kBranch.
    DeviceView FeedForward(const std::string& name, ConstDeviceView input,
                           Nonlinearity nonlinearity) const;
    // Adds `branch`, which may be empty, to the stream, and normalises that into kStream or
    // kNormed.
    DeviceView AddAndNorm(const std::string& name, ConstDeviceView branch, Buffer output,
                          float epsilon) const;

   private:
    const PackedArrays& arrays_;
    Workspace& workspace_;
    std::vector<int> lengths_;
    std::vector<int> starts_;
    DeviceView stream_;
    DeviceView taps_;
  };

  // PyTorch's default, for the norms that no setting changes.
  static constexpr float kUsualEpsilon = 1e-5F;

  const EncoderConfig& config() const { return config_; }
  const PackedArrays& arrays() const { return arrays_; }
  int blocks() const { return layers_.empty() ? config_.layers : layers_.back(); }

  // The output frames that the layers before the blocks make at a time: on a CPU, few enough to
  // stay in its cache.
  static int FramesAtOnce(const Backend& backend, int on_cpu) {
    return backend.is_gpu() ? 512 : on_cpu;
  }

  // To be called while the stream holds the output of so many blocks, fewer than blocks().
  void Tap(int blocks_done, const Pass& pass) const;

 private:
  // Leaves the output of the last block in the stream.
  virtual void Encode(Sequences inputs, const Pass& pass) const = 0;
  // The floats that kEven, kOdd and kExtra hold, for a batch whose longest output has that many
  // frames.
  virtual size_t FrontFloats(int longest, const Backend& backend) const = 0;
  // The widest that kWide gets.
  virtual int WideCols() const = 0;

  EncoderConfig config_;
  std::vector<int> layers_;
  PackedArrays arrays_;
};

}  // namespace hearken
