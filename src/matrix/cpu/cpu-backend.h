#pragma once
#include <memory>
#include <string>

#include "matrix/backend.h"
#include "matrix/cpu/ctc-kernel.h"
#include "matrix/cpu/gemm-engines.h"
#include "matrix/cpu/int8/packed-matrix.h"
#include "matrix/cpu/lstm.h"
#include "matrix/cpu/muon.h"
#include "matrix/cpu/row-kernel.h"
#include "matrix/encoder-ops.h"

namespace hearken {

// Keeps the SIMD target that was current when it was made.
class CpuBackend final : public Backend {
 public:
  // 0 threads means all available cores.
  explicit CpuBackend(int threads, Precision precision = Precision::kFp32,
                      cpu::GemmMode mode = cpu::GemmModeOfEnvironment());

  // On the current SIMD target. Only the vector targets of x86 have int16.
  static bool Offers(Precision precision);

  bool is_gpu() const override { return false; }
  std::string Description() const override;
  size_t FreeMemory() const override;
  size_t LstmScratchBytes(const LstmShape& shape, Pass pass,
                          const BatchLayout& batch) const override;
  size_t CtcScratchBytes(const BatchLayout& batch, const Ragged<int32_t>& labels) const override;
  void ReleaseScratch() override;
  void Synchronize() override {}
  size_t PackedLinearSize(const LinearShape& shape) const override;
  size_t PackedLstmSize(const LstmShape& shape, Pass pass) const override;
  int LstmReserveWidth(const LstmShape& shape, Pass pass) const override;
  EncoderOps& encoder_ops() const override { return *encoder_ops_; }

 private:
  float* Allocate(size_t count) override;
  void Free(float* data, size_t count) noexcept override;
  void DoUpload(ConstMatrixView source, DeviceView target) override;
  void DoUploadAhead(ConstMatrixView source, DeviceView target) override;
  void DoDownload(ConstDeviceView source, MatrixView target) override;
  void DoFill(DeviceView target, float value) override;
  void DoPackLinear(const LinearShape& shape, ConstDeviceView parameters,
                    DeviceView packed) override;
  void DoLinear(const LinearArgs& args) override;
  void DoPackQuantized(const LinearShape& shape, const LinearWeights& weights,
                       DeviceView packed) override;
  void DoPackQuantized(const LstmShape& shape, std::span<const LstmWeights> directions,
                       DeviceView packed) override;
  void DoLinearGradient(const LinearGradientArgs& args) override;
  void DoPackLstm(const LstmShape& shape, Pass pass, ConstDeviceView parameters,
                  DeviceView packed) override;
  void DoLstm(const LstmArgs& args, DeviceView output) override;
  void DoLstmGradient(const LstmArgs& args, const LstmGradientArgs& gradients) override;
  void DoActivate(Activation activation, ConstDeviceView input, DeviceView output) override;
  void DoActivationGradient(Activation activation, ConstDeviceView output,
                            DeviceView grad) override;
  void DoDropout(const DropoutArgs& args) override;
  void DoGatherRows(const GatherArgs& args) override;
  std::vector<float> DoCtcLoss(const CtcArgs& args) override;
  void DoAddConsistencyGradient(const ConsistencyArgs& args) override;
  std::vector<int32_t> DoArgmax(ConstDeviceView values) override;
  double DoSumOfSquares(ConstDeviceView values) override;
  void DoUpdate(const UpdateArgs& args) override;
  void DoMuonUpdate(const MuonArgs& args) override { muon_.Run(args); }

  bool is_int8() const { return precision() == Precision::kInt8; }
  const cpu::Gemm& GemmFor(const LinearShape& shape) const;
  template <typename View, typename Action>
  void ForEachRow(const View& view, const Action& action);
  void Copy(ConstMatrixView source, MatrixView target);

  std::string target_;
  cpu::RowKernel rows_;
  cpu::CtcKernel ctc_;
  cpu::Workers workers_;
  cpu::GemmEngines engines_;
  cpu::GemmEngines fp32_engines_;
  int8::Kernels int8_kernels_;
  cpu::Scratch scratch_;
  cpu::LstmRunner lstm_;
  cpu::MuonRunner muon_;
  std::unique_ptr<EncoderOps> encoder_ops_;
};

}  // namespace hearken
