#pragma once
#include <span>

#include "matrix/device-buffer.h"

namespace hearken {

// Layers for inference, packed once from a model's stored weights, which are rounded or widened to
// suit the precision. The backend that packs one must outlive it. Any backend of the same device
// and precision may run it, and several may do so at once.

class PackedLinear {
 public:
  // `precision` is the backend's, or kFp32 for a layer that rounding would harm.
  PackedLinear(Backend& backend, const LinearWeights& weights, Precision precision);

  const LinearShape& shape() const { return shape_; }
  void Run(Backend& backend, ConstDeviceView input, DeviceView output) const;

 private:
  LinearShape shape_;
  DeviceBuffer values_;
};

class PackedLstm {
 public:
  PackedLstm(Backend& backend, std::span<const LstmWeights> directions);

  const LstmShape& shape() const { return shape_; }
  // `reserve` is the caller's scratch memory, and `state` is as in LstmArgs.
  void Run(Backend& backend, const BatchLayout& batch, ConstDeviceView input, DeviceBuffer& reserve,
           DeviceView output, DeviceView state = {}) const;

 private:
  LstmShape shape_;
  DeviceBuffer values_;
};

}  // namespace hearken
