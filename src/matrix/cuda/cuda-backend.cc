#include "matrix/cuda/cuda-backend.h"

#include <algorithm>

#include "matrix/cuda/blas.h"
#include "matrix/cuda/ctc.h"
#include "matrix/cuda/cuda-encoder-ops.h"
#include "matrix/cuda/launch.h"
#include "matrix/cuda/lstm.h"
#include "matrix/cuda/matrix-kernels.h"
#include "matrix/cuda/muon.h"
#include "matrix/cuda/nccl-sum.h"
#include "matrix/cuda/queue.h"

namespace hearken::cuda {
namespace {

// Row seeds, best tokens and partial sums pass through one small array, a chunk of rows at a time,
// so that only the LSTM and CTC need memory that grows with the batch.
constexpr int kChunkRows = 1 << 14;
constexpr size_t kChunkBytes = kChunkRows * sizeof(int32_t);
static_assert(kMostPartialSums * sizeof(double) <= kChunkBytes);

template <typename Action>
void ForEachChunk(int rows, const Action& action) {
  for (int first = 0, count = 0; first < rows; first += count) {
    count = std::min(kChunkRows, rows - first);
    action(first, count);
  }
}

int CurrentDevice() {
  int device = 0;
  Check(cudaGetDevice(&device), "starting");
  return device;
}

int CountMultiprocessors(int device) {
  int count = 0;
  Check(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, device), "starting");
  return count;
}

class CudaBackend final : public Backend, public NcclDevice {
 public:
  explicit CudaBackend(const CudaSettings& settings)
      : Backend(settings.precision),
        description_(settings.description),
        blas_(ops_.stream(), settings.precision),
        lstm_(ops_.stream(), blas_, CountMultiprocessors(device_)),
        encoder_ops_(std::make_unique<CudaEncoderOps>(device_, settings.precision, ops_, blas_)) {}

  // Of the members, cuBLAS's handle at least must be destroyed on its own device.
  ~CudaBackend() override { cudaSetDevice(device_); }

  bool is_gpu() const override { return true; }
  std::string Description() const override { return description_; }

  size_t FreeMemory() const override {
    SelectDevice(device_);
    return FreeDeviceBytes();
  }

  size_t LstmScratchBytes(const LstmShape& shape, Pass pass,
                          const BatchLayout& batch) const override {
    return LstmRunner::ScratchBytes(shape, pass, batch);
  }

  size_t CtcScratchBytes(const BatchLayout& batch, const Ragged<int32_t>& labels) const override {
    return cuda::CtcScratchBytes(batch, labels);
  }

  void ReleaseScratch() override {
    SelectDevice(device_);
    lstm_.ReleaseScratch();
    ctc_scratch_.Release();
    encoder_ops_->ReleaseScratch();
  }

  void Synchronize() override {
    SelectDevice(device_);
    uploads_.Wait();
    ops_.Wait();
  }

  size_t PackedLinearSize(const LinearShape& shape) const override {
    return shape.parameter_count();
  }

  size_t PackedLstmSize(const LstmShape& shape, Pass pass) const override {
    return LstmRunner::PackedSize(shape, pass);
  }

  int LstmReserveWidth(const LstmShape& shape, Pass pass) const override {
    return LstmRunner::ReserveWidth(shape, pass);
  }

  EncoderOps& encoder_ops() const override { return *encoder_ops_; }

  void LoadNccl() override { cuda::LoadNccl(); }
  std::string NewNcclId() override { return cuda::NewNcclId(); }

  std::unique_ptr<RankSum> JoinNccl(const std::string& id, int rank, int ranks,
                                    DeviceView row) override {
    SelectDevice(device_);
    return cuda::JoinNccl(*this, ops_.stream(), id, rank, ranks, row);
  }

 private:
  template <typename T>
  T* Chunk() const {
    return reinterpret_cast<T*>(chunk_.get());
  }

  float* Allocate(size_t count) override {
    SelectDevice(device_);
    return reinterpret_cast<float*>(AllocateDevice(count * sizeof(float)).release());
  }

  void Free(float* data, size_t) noexcept override {
    cudaSetDevice(device_);
    cudaFree(data);
  }

  void DoUpload(ConstMatrixView source, DeviceView target) override {
    SelectDevice(device_);
    ops_.Upload(source, target);
  }

  void DoUploadAhead(ConstMatrixView source, DeviceView target) override {
    SelectDevice(device_);
    uploads_.Upload(source, target);
  }

  void DoDownload(ConstDeviceView source, MatrixView target) override {
    SelectDevice(device_);
    ops_.Download(source, target);
  }

  void DoFill(DeviceView target, float value) override {
    SelectDevice(device_);
    QueueFill(ops_.stream(), Writable(target), value);
  }

  // cuBLAS reads the parameters as they are.
  void DoPackLinear(const LinearShape& shape, ConstDeviceView parameters,
                    DeviceView packed) override {
    SelectDevice(device_);
    Check(cudaMemcpyAsync(packed.data(), parameters.data(), sizeof(float) * shape.parameter_count(),
                          cudaMemcpyDeviceToDevice, ops_.stream()),
          "packing a layer's weights");
  }

  void DoLinear(const LinearArgs& args) override {
    SelectDevice(device_);
    const ConstDeviceView weights(args.packed.data(), args.shape.outputs, args.shape.inputs);
    QueueRepeatRow(ops_.stream(), weights.data() + weights.size(), Writable(args.output));
    blas_.Multiply({args.input}, Transposed(weights), Blas::Result::kAdd, args.output,
                   args.shape.precision);
  }

  void DoLinearGradient(const LinearGradientArgs& args) override {
    SelectDevice(device_);
    const DeviceView grad(args.parameter_grad.data(), args.output_grad.cols(), args.input.cols());
    blas_.Multiply(Transposed(args.output_grad), {args.input}, Blas::Result::kAdd, grad);
    QueueAddColumnSums(ops_.stream(), Readable(args.output_grad), grad.data() + grad.size());
    if (args.input_grad.empty()) return;
    const ConstDeviceView weights(args.parameters.data(), grad.rows(), grad.cols());
    blas_.Multiply({args.output_grad}, {weights}, Blas::Result::kOverwrite, args.input_grad);
  }

  void DoPackLstm(const LstmShape& shape, Pass pass, ConstDeviceView parameters,
                  DeviceView packed) override {
    SelectDevice(device_);
    lstm_.Pack(shape, pass, parameters.data(), packed.data());
  }

  void DoLstm(const LstmArgs& args, DeviceView output) override {
    SelectDevice(device_);
    lstm_.Forward(args, output);
  }

  void DoLstmGradient(const LstmArgs& args, const LstmGradientArgs& gradients) override {
    SelectDevice(device_);
    lstm_.Backward(args, gradients);
  }

  void DoActivate(Activation activation, ConstDeviceView input, DeviceView output) override {
    SelectDevice(device_);
    QueueActivate(ops_.stream(), activation, Readable(input), Writable(output));
  }

  void DoActivationGradient(Activation activation, ConstDeviceView output,
                            DeviceView grad) override {
    SelectDevice(device_);
    QueueActivationGradient(ops_.stream(), activation, Readable(output), Writable(grad));
  }

  void DoGatherRows(const GatherArgs& args) override {
    SelectDevice(device_);
    ForEachChunk(args.target.rows(), [&](int first, int count) {
      ops_.Upload(std::as_bytes(args.rows.subspan(first, count)), Chunk<int32_t>());
      QueueGatherRows(ops_.stream(), Chunk<int32_t>(), Readable(args.source), args.adds,
                      Writable(args.target.Rows(first, count)));
    });
  }

  void DoDropout(const DropoutArgs& args) override {
    SelectDevice(device_);
    ForEachChunk(args.values.rows(), [&](int first, int count) {
      ops_.Upload(std::as_bytes(args.row_seeds.subspan(first, count)), Chunk<uint32_t>());
      QueueDropout(ops_.stream(), Chunk<uint32_t>(), args.probability,
                   Writable(args.values.Rows(first, count)));
    });
  }

  std::vector<float> DoCtcLoss(const CtcArgs& args) override {
    SelectDevice(device_);
    return cuda::CtcLoss(ops_, ctc_scratch_, args);
  }

  void DoAddConsistencyGradient(const ConsistencyArgs& args) override {
    SelectDevice(device_);
    QueueConsistencyGradient(ops_.stream(), args.weight, Readable(args.logits),
                             Writable(args.logit_grad));
  }

  std::vector<int32_t> DoArgmax(ConstDeviceView values) override {
    SelectDevice(device_);
    std::vector<int32_t> best(values.rows());
    ForEachChunk(values.rows(), [&](int first, int count) {
      QueueArgmax(ops_.stream(), Readable(values.Rows(first, count)), Chunk<int32_t>());
      ops_.Download(Chunk<int32_t>(),
                    std::as_writable_bytes(std::span(best).subspan(first, count)));
    });
    return best;
  }

  double DoSumOfSquares(ConstDeviceView values) override {
    SelectDevice(device_);
    QueueSumOfSquares(ops_.stream(), values.data(), values.cols(), Chunk<double>());
    double sum = 0;
    ops_.Download(Chunk<double>(), std::as_writable_bytes(std::span(&sum, 1)));
    return sum;
  }

  void DoUpdate(const UpdateArgs& args) override {
    SelectDevice(device_);
    QueueUpdate(ops_.stream(), args.settings,
                {args.weights.cols(), args.weights.data(), args.gradient.data(),
                 args.velocity.data(), args.squares.data()});
  }

  void DoMuonUpdate(const MuonArgs& args) override {
    SelectDevice(device_);
    QueueMuonUpdate(ops_.stream(), blas_, args);
  }

  std::string description_;
  int device_ = CurrentDevice();
  // Ops upload many small arrays behind queued work. Uploads ahead are large and wait for nothing.
  Queue ops_{64, 256 << 10};
  Queue uploads_{8, 1 << 20};
  DeviceMemory chunk_ = AllocateDevice(kChunkBytes);
  Blas blas_;
  LstmRunner lstm_;
  Scratch ctc_scratch_;
  std::unique_ptr<CudaEncoderOps> encoder_ops_;
};

}  // namespace

std::unique_ptr<Backend> MakeCudaBackend(const CudaSettings& settings) {
  return std::make_unique<CudaBackend>(settings);
}

}  // namespace hearken::cuda
