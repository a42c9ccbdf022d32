#include "matrix/cpu/cpu-backend.h"

#include <algorithm>
#include <numeric>

#include "base/host-memory.h"
#include "base/simd-target.h"
#include "matrix/cpu/encoder/cpu-encoder-ops.h"
#include "matrix/cpu/int8/linear.h"
#include "matrix/cpu/int8/lstm.h"
#include "matrix/cpu/linear.h"

namespace hearken {
namespace {

using cpu::OnHost;
using cpu::Range;

// Enough element-wise work to be worth handing to a thread.
constexpr int kValuesInTask = 1 << 15;

}  // namespace

CpuBackend::CpuBackend(int threads, Precision precision, cpu::GemmMode mode)
    : Backend(precision),
      target_(EnumName(CurrentSimdTarget())),
      rows_(cpu::GetRowKernel()),
      ctc_(cpu::GetCtcKernel()),
      workers_(threads),
      engines_(is_int8() ? Precision::kFp32 : precision, workers_, mode),
      fp32_engines_(Precision::kFp32, workers_, mode),
      lstm_(engines_, workers_),
      muon_(is_int8() ? Precision::kFp32 : precision, workers_, mode),
      encoder_ops_(cpu::MakeEncoderOps(precision, Offers(Precision::kInt16), workers_)) {
  HEARKEN_CHECK(Offers(precision));
}

bool CpuBackend::Offers(Precision precision) {
  if (precision != Precision::kInt16) return !NeedsGpu(precision);
  return CurrentSimdTarget() == SimdTarget::kAvx512 || CurrentSimdTarget() == SimdTarget::kAvx2;
}

std::string CpuBackend::Description() const {
  return fmt::format(
      "CPU ({}, {}{} thread{})", target_,
      precision() == Precision::kFp32 ? "" : fmt::format("{} products, ", EnumName(precision())),
      workers_.size(), workers_.size() == 1 ? "" : "s");
}

const cpu::Gemm& CpuBackend::GemmFor(const LinearShape& shape) const {
  return *(shape.precision == Precision::kFp32 ? fp32_engines_ : engines_).layers;
}

template <typename View, typename Action>
void CpuBackend::ForEachRow(const View& view, const Action& action) {
  workers_.ForRanges(view.rows(), std::max(kValuesInTask / view.cols(), 1), [&](Range rows) {
    for (int row = rows.begin; row < rows.end; ++row) action(row);
  });
}

size_t CpuBackend::FreeMemory() const { return AvailableMemory(); }

size_t CpuBackend::LstmScratchBytes(const LstmShape& shape, Pass pass,
                                    const BatchLayout& batch) const {
  return sizeof(float) * (is_int8() ? int8::LstmScratchSize(shape, batch, workers_.size())
                                    : lstm_.ScratchSize(shape, pass, batch));
}

size_t CpuBackend::CtcScratchBytes(const BatchLayout& batch, const Ragged<int32_t>& labels) const {
  size_t largest = 0;
  for (int utterance = 0; utterance < batch.size(); ++utterance) {
    largest = std::max(largest, cpu::CtcScratchSize(batch.length(utterance),
                                                    labels[utterance].size(), cpu::kLineFloats));
  }
  return sizeof(float) * largest * std::min(workers_.size(), batch.size());
}

void CpuBackend::ReleaseScratch() {
  lstm_.ReleaseScratch();
  muon_.ReleaseScratch();
  scratch_.Release();
  engines_.layers->ReleaseScratch();
  fp32_engines_.layers->ReleaseScratch();
  workers_.ReleaseScratch();
}

float* CpuBackend::Allocate(size_t count) { return cpu::AllocateFloats(count); }
void CpuBackend::Free(float* data, size_t) noexcept { cpu::FreeFloats(data); }

void CpuBackend::Copy(ConstMatrixView source, MatrixView target) {
  ForEachRow(source, [&](int row) { std::ranges::copy(source.Row(row), &target(row, 0)); });
}

void CpuBackend::DoUpload(ConstMatrixView source, DeviceView target) {
  Copy(source, OnHost(target));
}

void CpuBackend::DoUploadAhead(ConstMatrixView source, DeviceView target) {
  DoUpload(source, target);
}

void CpuBackend::DoDownload(ConstDeviceView source, MatrixView target) {
  Copy(OnHost(source), target);
}

void CpuBackend::DoFill(DeviceView target, float value) {
  ForEachRow(target, [&](int row) { std::ranges::fill(OnHost(target).Row(row), value); });
}

size_t CpuBackend::PackedLinearSize(const LinearShape& shape) const {
  return shape.precision == Precision::kInt8 ? int8::PackedLinearSize(shape)
                                             : cpu::PackedLinearSize(GemmFor(shape), shape);
}

void CpuBackend::DoPackLinear(const LinearShape& shape, ConstDeviceView parameters,
                              DeviceView packed) {
  cpu::PackLinear(GemmFor(shape), shape, parameters.data(), packed.data());
}

void CpuBackend::DoPackQuantized(const LinearShape&, const LinearWeights& weights,
                                 DeviceView packed) {
  int8::PackLinear(weights, packed.data());
}

void CpuBackend::DoLinear(const LinearArgs& args) {
  if (args.shape.precision == Precision::kInt8) return int8::Linear(int8_kernels_, workers_, args);
  cpu::Linear(GemmFor(args.shape), args);
}

void CpuBackend::DoLinearGradient(const LinearGradientArgs& args) {
  cpu::LinearGradient(*engines_.layers, workers_, scratch_, args);
}

size_t CpuBackend::PackedLstmSize(const LstmShape& shape, Pass pass) const {
  return is_int8() ? int8::PackedLstmSize(shape) : lstm_.Layout(shape, pass).packed_size();
}

int CpuBackend::LstmReserveWidth(const LstmShape& shape, Pass pass) const {
  return is_int8() ? 0 : lstm_.Layout(shape, pass).reserve_width();
}

void CpuBackend::DoPackQuantized(const LstmShape& shape, std::span<const LstmWeights> directions,
                                 DeviceView packed) {
  int8::PackLstm(shape, directions, packed.data());
}

void CpuBackend::DoPackLstm(const LstmShape& shape, Pass pass, ConstDeviceView parameters,
                            DeviceView packed) {
  lstm_.Layout(shape, pass).Pack(parameters.data(), packed.data());
}

void CpuBackend::DoLstm(const LstmArgs& args, DeviceView output) {
  if (is_int8()) return int8::Lstm(int8_kernels_, workers_, scratch_, args, OnHost(output));
  lstm_.Forward(args, OnHost(output));
}

void CpuBackend::DoLstmGradient(const LstmArgs& args, const LstmGradientArgs& gradients) {
  lstm_.Backward(args, gradients);
}

void CpuBackend::DoActivate(Activation activation, ConstDeviceView input, DeviceView output) {
  ForEachRow(input, [&](int row) {
    rows_.activate(activation, &OnHost(input)(row, 0), input.cols(), &OnHost(output)(row, 0));
  });
}

void CpuBackend::DoActivationGradient(Activation activation, ConstDeviceView output,
                                      DeviceView grad) {
  ForEachRow(grad, [&](int row) {
    rows_.activation_gradient(activation, &OnHost(output)(row, 0), grad.cols(),
                              &OnHost(grad)(row, 0));
  });
}

void CpuBackend::DoDropout(const DropoutArgs& args) {
  ForEachRow(args.values, [&](int row) {
    if (args.row_seeds[row] == 0) return;
    rows_.dropout(args.row_seeds[row], args.probability, args.values.cols(),
                  &OnHost(args.values)(row, 0));
  });
}

void CpuBackend::DoGatherRows(const GatherArgs& args) {
  ForEachRow(args.target, [&](int row) {
    const std::span<float> target = OnHost(args.target).Row(row);
    if (args.rows[row] < 0) {
      if (!args.adds) std::ranges::fill(target, 0.0F);
      return;
    }
    const std::span<const float> source = OnHost(args.source).Row(args.rows[row]);
    if (args.adds) {
      std::transform(source.begin(), source.end(), target.begin(), target.begin(), std::plus());
    } else {
      std::ranges::copy(source, target.begin());
    }
  });
}

std::vector<float> CpuBackend::DoCtcLoss(const CtcArgs& args) {
  std::vector<float> losses(args.batch.size());
  workers_.ForEach(args.batch.size(), [&](int utterance, cpu::Scratch& scratch) {
    losses[utterance] = ctc_(args, utterance, scratch);
  });
  return losses;
}

void CpuBackend::DoAddConsistencyGradient(const ConsistencyArgs& args) {
  const ConstMatrixView logits = OnHost(args.logits);
  const MatrixView grad = OnHost(args.logit_grad);
  const int cols = logits.cols();
  workers_.ForRanges(logits.rows() / 2, std::max(kValuesInTask / cols, 1), [&](Range pairs) {
    Matrix softmax(2, cols);
    for (int row = 2 * pairs.begin; row < 2 * pairs.end; row += 2) {
      for (const int view : {0, 1})
        rows_.activate(Activation::kSoftmax, &logits(row + view, 0), cols, &softmax(view, 0));
      for (int col = 0; col < cols; ++col) {
        const float difference = args.weight * (softmax(0, col) - softmax(1, col));
        grad(row, col) += difference;
        grad(row + 1, col) -= difference;
      }
    }
  });
}

std::vector<int32_t> CpuBackend::DoArgmax(ConstDeviceView values) {
  std::vector<int32_t> best(values.rows());
  ForEachRow(values,
             [&](int row) { best[row] = rows_.argmax(&OnHost(values)(row, 0), values.cols()); });
  return best;
}

double CpuBackend::DoSumOfSquares(ConstDeviceView values) {
  std::vector<double> sums(values.cols() / kValuesInTask + 1);
  workers_.ForRanges(values.cols(), kValuesInTask, [&](Range part) {
    sums[part.begin / kValuesInTask] =
        rows_.sum_of_squares(values.data() + part.begin, part.size());
  });
  return std::accumulate(sums.begin(), sums.end(), 0.0);
}

void CpuBackend::DoUpdate(const UpdateArgs& args) {
  workers_.ForRanges(args.weights.cols(), kValuesInTask, [&](Range part) {
    rows_.update(args.settings, part.size(), args.weights.data() + part.begin,
                 args.gradient.data() + part.begin, args.velocity.data() + part.begin,
                 args.squares.empty() ? nullptr : args.squares.data() + part.begin);
  });
}

}  // namespace hearken
