#pragma once
#include "matrix/cuda/blas.h"
#include "matrix/cuda/queue.h"
#include "matrix/encoder-ops.h"

namespace hearken::cuda {

// Products go to cuBLAS, and all else to encoder-kernels.cu.
class CudaEncoderOps final : public EncoderOps {
 public:
  // The queue and `blas` are those of the device, and must outlive this.
  CudaEncoderOps(int device, Precision precision, Queue& queue, Blas& blas);

  size_t PackedDenseSize(const LinearShape& shape) const override {
    return shape.parameter_count();
  }
  size_t most_scratch_bytes() const override;
  void ReleaseScratch() { scratch_.Release(); }

 private:
  void DoPackDense(const LinearShape& shape, ConstMatrixView affine, DeviceView packed) override;
  void DoDense(const DenseArgs& args) override;
  void DoLayerNorm(const LayerNormArgs& args) override;
  void DoDepthwise(const DepthwiseArgs& args) override;
  void DoAttention(const AttentionArgs& args) override;
  void DoGlu(ConstDeviceView input, DeviceView output) override;
  void DoAdd(ConstDeviceView source, DeviceView target) override;

  void MultiplyWindows(const DenseArgs& args, ConstDeviceView weights);
  // For the queries from `first` on of one sequence, as many as `output` has rows.
  void Attend(const AttentionArgs& args, ConstDeviceView sequence, int first, DeviceView output);
  // Selects the device, too.
  cudaStream_t Stream() const;

  int device_;
  Precision attention_precision_;
  Queue& queue_;
  Blas& blas_;
  Scratch scratch_;
};

}  // namespace hearken::cuda
