#pragma once
#include <vector>

#include "model/pretrained/transformer-encoder.h"

namespace hearken {

// wav2vec 2.0 (Baevski and others, 2020), and HuBERT, XLS-R and MMS, which are built like it.
class Wav2Vec2 final : public TransformerEncoder {
 public:
  using TransformerEncoder::TransformerEncoder;

  // What so many blocks need, and with no `layer` the output layer too.
  static std::vector<ArraySpec> ListArrays(const EncoderConfig& config, std::optional<int> layer);

  // The samples from which the convolutions make that many frames.
  static int SamplesFor(const EncoderConfig& config, int frames);

  int input_dim() const override { return 1; }
  int subsampling() const override { return config().frame_step(); }
  int OutputFrames(int input_frames) const override;

 private:
  void Encode(Sequences inputs, const Pass& pass) const override;
  size_t FrontFloats(int longest, const Backend& backend) const override;
  int WideCols() const override;

  void Convolve(ConstMatrixView samples, DeviceView output, const Pass& pass) const;
  DeviceView EmbedPositions(const Pass& pass) const;
  DeviceView Attend(const std::string& prefix, ConstDeviceView input, const Pass& pass) const;
};

}  // namespace hearken
