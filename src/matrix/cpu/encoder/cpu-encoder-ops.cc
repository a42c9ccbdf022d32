#include "matrix/cpu/encoder/cpu-encoder-ops.h"

#include <algorithm>

#include "matrix/cpu/encoder/attention.h"
#include "matrix/cpu/encoder/frame-kernel.h"
#include "matrix/cpu/encoder/rotated-dense.h"
#include "matrix/cpu/linear.h"
#include "matrix/cpu/tiled-gemm.h"

namespace hearken::cpu {
namespace {

class CpuEncoderOps final : public EncoderOps {
 public:
  CpuEncoderOps(Precision precision, Precision int16, Workers& workers)
      : workers_(workers),
        fp32_(Precision::kFp32, workers),
        int16_(int16, workers),
        attention_(precision == Precision::kFp32 ? precision : int16, workers) {}

  size_t PackedDenseSize(const LinearShape& shape) const override {
    return shape.precision == Precision::kInt8 ? RotatedDenseSize(shape)
                                               : PackedLinearSize(GemmFor(shape), shape);
  }

 private:
  // OpenBLAS takes no rows that overlap.
  const Gemm& GemmFor(const LinearShape& shape) const {
    return shape.precision == Precision::kFp32 ? fp32_ : int16_;
  }

  template <typename Action>
  void ForEachRow(ConstDeviceView view, const Action& action) {
    constexpr int kValuesInTask = 1 << 15;
    workers_.ForRanges(view.rows(), std::max(kValuesInTask / view.cols(), 1), [&](Range rows) {
      for (int row = rows.begin; row < rows.end; ++row) action(row);
    });
  }

  void DoPackDense(const LinearShape& shape, ConstMatrixView affine, DeviceView packed) override {
    if (shape.precision == Precision::kInt8) return PackRotatedDense(affine, packed.data());
    for (int row = 0; row < shape.outputs; ++row) packed.data()[row] = affine(row, shape.inputs);
    GemmFor(shape).PackTransposeOf(affine.Cols(0, shape.inputs),
                                   packed.data() + RoundUp(shape.outputs, kLineFloats));
  }

  void DoDense(const DenseArgs& args) override {
    if (args.shape.precision == Precision::kInt8)
      return RotatedDense(kernel_, int8_kernels_, workers_, args);
    Linear(GemmFor(args.shape), {args.shape, args.packed, args.input, args.output});
    if (args.nonlinearity == Nonlinearity::kNone) return;
    ForEachRow(args.output,
               [&](int row) { kernel_.apply(args.nonlinearity, OnHost(args.output).Row(row)); });
  }

  void DoLayerNorm(const LayerNormArgs& args) override {
    ForEachRow(args.values, [&](int row) { kernel_.layer_norm(args, row); });
  }

  void DoDepthwise(const DepthwiseArgs& args) override {
    ForEachRow(args.output, [&](int row) { kernel_.depthwise(args, row); });
  }

  void DoAttention(const AttentionArgs& args) override { attention_.Run(args); }

  void DoGlu(ConstDeviceView input, DeviceView output) override {
    ForEachRow(output,
               [&](int row) { kernel_.glu(&OnHost(input)(row, 0), OnHost(output).Row(row)); });
  }

  void DoAdd(ConstDeviceView source, DeviceView target) override {
    ForEachRow(target,
               [&](int row) { kernel_.add(&OnHost(source)(row, 0), OnHost(target).Row(row)); });
  }

  Workers& workers_;
  FrameKernel kernel_ = GetFrameKernel();
  int8::Kernels int8_kernels_;
  TiledGemm fp32_;
  TiledGemm int16_;
  AttentionRunner attention_;
};

}  // namespace

std::unique_ptr<EncoderOps> MakeEncoderOps(Precision precision, bool has_int16, Workers& workers) {
  return std::make_unique<CpuEncoderOps>(precision,
                                         has_int16 ? Precision::kInt16 : Precision::kFp32, workers);
}

}  // namespace hearken::cpu
