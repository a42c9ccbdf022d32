#pragma once
#include <string>

#include "matrix/backend.h"
#include "matrix/cpu/ctc-kernel.h"
#include "matrix/cpu/lstm.h"
#include "matrix/cpu/row-kernel.h"

namespace hearken {

// Keeps the SIMD target that was current when it was made.
class CpuBackend final : public Backend {
 public:
  // 0 threads means all available cores.
  explicit CpuBackend(int threads, cpu::Arithmetic arithmetic = cpu::Arithmetic::kPlain);

  std::string Description() const override;
  size_t FreeMemory() const override;
  size_t LstmScratchBytes(const LstmShape& shape, Pass pass,
                          const BatchLayout& batch) const override;
  size_t CtcScratchBytes(const BatchLayout& batch, const Ragged<int32_t>& labels) const override;
  void ReleaseScratch() override;
  void Synchronize() override {}
  size_t PackedLstmSize(const LstmShape& shape, Pass pass) const override;
  int LstmReserveWidth(const LstmShape& shape, Pass pass) const override;

  // For work that only a CPU does, such as that of matrix/int8.
  cpu::Workers& workers() { return workers_; }

 private:
  float* Allocate(size_t count) override;
  void Free(float* data, size_t count) noexcept override;
  void DoUpload(ConstMatrixView source, DeviceView target) override;
  void DoUploadAhead(ConstMatrixView source, DeviceView target) override;
  void DoDownload(ConstDeviceView source, MatrixView target) override;
  void DoFill(DeviceView target, float value) override;
  void DoAffine(const AffineArgs& args) override;
  void DoAffineGradient(const AffineGradientArgs& args) override;
  void DoPackLstm(const LstmShape& shape, Pass pass, ConstDeviceView parameters,
                  DeviceView packed) override;
  void DoLstm(const LstmArgs& args, DeviceView output) override;
  void DoLstmGradient(const LstmArgs& args, const LstmGradientArgs& gradients) override;
  void DoActivate(Activation activation, ConstDeviceView input, DeviceView output) override;
  void DoActivationGradient(Activation activation, ConstDeviceView output,
                            DeviceView grad) override;
  void DoDropout(const DropoutArgs& args) override;
  std::vector<float> DoCtcLoss(const CtcArgs& args) override;
  std::vector<int32_t> DoArgmax(ConstDeviceView values) override;
  double DoSumOfSquares(ConstDeviceView values) override;
  void DoUpdate(const UpdateArgs& args) override;

  template <typename View, typename Action>
  void ForEachRow(const View& view, const Action& action);
  void Copy(ConstMatrixView source, MatrixView target);

  std::string target_;  // First, since finding it settles the dispatch of the kernels.
  cpu::Arithmetic arithmetic_;
  cpu::RowKernel rows_;
  cpu::CtcKernel ctc_;
  cpu::Workers workers_;
  cpu::Gemm gemm_;
  cpu::Scratch affine_weights_;
  cpu::LstmRunner lstm_;
};

}  // namespace hearken
