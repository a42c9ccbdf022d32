#include "matrix/cuda/blas.h"

#include <cublas_v2.h>

#include <algorithm>
#include <utility>

#include "matrix/backend.h"
#include "matrix/cuda/launch.h"
#include "matrix/cuda/resources.h"

namespace hearken::cuda {
namespace {

// The matrices are floats in each case; the faster types let tensor cores round the factors.
cublasComputeType_t ComputeType(Precision precision) {
  if (precision == Precision::kBf16) return CUBLAS_COMPUTE_32F_FAST_16BF;
  return precision == Precision::kTf32 ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F;
}

template <typename View>
int LeadingDimension(const View& view) {
  return std::max(static_cast<int>(view.stride()), view.cols());
}

cublasOperation_t Operation(const Blas::Factor& factor) {
  return factor.transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
}

int Depth(const Blas::Factor& left) {
  return left.transposed ? left.view.rows() : left.view.cols();
}

constexpr float kOne = 1;
constexpr float kZero = 0;

}  // namespace

void Blas::Destroy::operator()(cublasContext* handle) const { cublasDestroy(handle); }

Blas::Blas(cudaStream_t stream, Precision precision) : stream_(stream), precision_(precision) {
  cublasHandle_t handle = nullptr;
  Require(cublasCreate(&handle), "starting");
  handle_.reset(handle);
  Require(cublasSetStream(handle, stream), "starting");
}

// cuBLAS takes device memory whenever it first needs a kernel. It reports a lack of that under
// several names, and has a runtime of its own, so cudaGetLastError does not tell. But a fault in a
// kernel shows on the stream. Another job may have freed its memory since, so one failure with room
// to spare counts as a lack too.
void Blas::Require(int code, const char* action) {
  constexpr size_t kAmpleBytes = size_t{1} << 30;
  const auto status = static_cast<cublasStatus_t>(code);
  if (status == CUBLAS_STATUS_SUCCESS) return;
  Check(cudaStreamSynchronize(stream_), action);
  const bool may_lack_memory = status == CUBLAS_STATUS_NOT_INITIALIZED ||
                               status == CUBLAS_STATUS_EXECUTION_FAILED ||
                               status == CUBLAS_STATUS_INTERNAL_ERROR;
  if (status == CUBLAS_STATUS_ALLOC_FAILED ||
      (may_lack_memory && (FreeDeviceBytes() < kAmpleBytes ||
                           (handle_ && !std::exchange(has_failed_with_room_, true))))) {
    throw OutOfMemory("the GPU ran out of memory while cuBLAS was {} ({})", action,
                      cublasGetStatusString(status));
  }
  throw Error(
      "cuBLAS failed while {}: {} (status {}); check the card and its free memory with nvidia-smi "
      "and `hearken doctor`, or use --use-gpu=no",
      action, cublasGetStatusString(status), code);
}

// cuBLAS is column-major, so it sees each matrix transposed and is given the factors swapped.
void Blas::Multiply(const Factor& left, const Factor& right, Result result, DeviceView target,
                    std::optional<Precision> precision) {
  Require(cublasGemmEx(handle_.get(), Operation(right), Operation(left), target.cols(),
                       target.rows(), Depth(left), &kOne, right.view.data(), CUDA_R_32F,
                       LeadingDimension(right.view), left.view.data(), CUDA_R_32F,
                       LeadingDimension(left.view), result == Result::kAdd ? &kOne : &kZero,
                       target.data(), CUDA_R_32F, LeadingDimension(target),
                       ComputeType(precision.value_or(precision_)), CUBLAS_GEMM_DEFAULT),
          "multiplying matrices");
}

void Blas::MultiplyEach(const Batch& batch, const Factor& left, const Factor& right,
                        DeviceView target, Precision precision) {
  Require(cublasGemmStridedBatchedEx(
              handle_.get(), Operation(right), Operation(left), target.cols(), target.rows(),
              Depth(left), &kOne, right.view.data(), CUDA_R_32F, LeadingDimension(right.view),
              batch.right_step, left.view.data(), CUDA_R_32F, LeadingDimension(left.view),
              batch.left_step, &kZero, target.data(), CUDA_R_32F, LeadingDimension(target),
              batch.target_step, batch.count, ComputeType(precision), CUBLAS_GEMM_DEFAULT),
          "multiplying matrices");
}

}  // namespace hearken::cuda
