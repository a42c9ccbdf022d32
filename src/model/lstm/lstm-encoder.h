#pragma once
#include <variant>
#include <vector>

#include "matrix/packed-weights.h"
#include "model/encoder.h"
#include "model/lstm/chunk-windows.h"
#include "model/lstm/inference-nnet.h"

namespace hearken {

// Eesen's networks: a chain of LSTM, affine and activation layers. It keeps no part of `nnet`.
class LstmEncoder final : public Encoder {
 public:
  // Without `apply_log` it gives the last layer's output as it is.
  LstmEncoder(Backend& backend, const InferenceNnet& nnet, bool apply_log = true);

  int input_dim() const override { return input_dim_; }
  int output_dim() const override { return layers_.back().outputs; }
  int subsampling() const override { return 1; }
  int OutputFrames(int input_frames) const override { return input_frames; }

  size_t BatchBytes(Sequences inputs, const Backend& backend) const override;
  std::vector<Matrix> Forward(Sequences inputs, Workspace& workspace) const override;

  Chunking chunking() const override { return chunking_; }
  std::vector<Matrix> Advance(std::span<const EncoderStep> steps,
                              Workspace& workspace) const override;

 private:
  struct StreamingLstm {
    PackedLstm forward;
    PackedLstm backward;
    int state_column;  // Of the forward direction, in an EncoderState.
  };
  struct Layer {
    std::variant<PackedLstm, StreamingLstm, PackedLinear, Activation> op;
    int outputs;
  };

  Layer PackLayer(Backend& backend, const InferenceNnet& nnet, size_t index);
  // `chunks` and `states` are those of a network that streams.
  DeviceView RunLayers(const BatchLayout& batch, const ChunkWindows* chunks, DeviceView states,
                       Workspace& workspace) const;
  Matrix DownloadScores(Backend& backend, ConstDeviceView values) const;

  int input_dim_;
  Chunking chunking_;
  int state_size_ = 0;
  std::vector<Layer> layers_;
  bool takes_log_ = false;  // On the host, as the last layer is no softmax.
};

}  // namespace hearken
