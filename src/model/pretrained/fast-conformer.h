#pragma once
#include <vector>

#include "model/pretrained/transformer-encoder.h"

namespace hearken {

// Parakeet's encoder (Rekesh and others, "Fast Conformer", 2023).
class FastConformer final : public TransformerEncoder {
 public:
  using TransformerEncoder::TransformerEncoder;

  // What so many blocks need, and with no `layer` the output layer too.
  static std::vector<ArraySpec> ListArrays(const EncoderConfig& config, std::optional<int> layer);

  int input_dim() const override { return config().conformer.features.bands; }
  int subsampling() const override { return config().conformer.subsampling; }
  int OutputFrames(int input_frames) const override {
    return (input_frames + subsampling() - 1) / subsampling();
  }

 private:
  void Encode(Sequences inputs, const Pass& pass) const override;
  size_t FrontFloats(int longest, const Backend& backend) const override;
  int WideCols() const override;

  int SubsampledCols() const;
  void Subsample(ConstMatrixView input, int first, DeviceView output, const Pass& pass) const;
  void RunBlock(const std::string& prefix, ConstDeviceView sinusoids, const Pass& pass) const;
};

}  // namespace hearken
