#include "matrix/cuda/blas.h"

#include <cublas_v2.h>

#include <algorithm>

#include "matrix/backend.h"

namespace hearken::cuda {
namespace {

void CheckBlas(cublasStatus_t status, const char* action) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  const cudaError_t cause = cudaGetLastError();
  if (status == CUBLAS_STATUS_ALLOC_FAILED || cause == cudaErrorMemoryAllocation) {
    throw OutOfMemory("the GPU ran out of memory while cuBLAS was {}", action);
  }
  throw Error(
      "cuBLAS failed while {}: {} (status {}); check the card and its free memory with nvidia-smi "
      "and `hearken doctor`, or use --use-gpu=no",
      action, cublasGetStatusString(status), static_cast<int>(status));
}

// The matrices are floats in each case; the faster types let tensor cores round the factors.
cublasComputeType_t ComputeType(Precision precision) {
  if (precision == Precision::kBf16) return CUBLAS_COMPUTE_32F_FAST_16BF;
  return precision == Precision::kTf32 ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F;
}

template <typename View>
int LeadingDimension(const View& view) {
  return std::max(static_cast<int>(view.stride()), view.cols());
}

}  // namespace

void Blas::Destroy::operator()(cublasContext* handle) const { cublasDestroy(handle); }

Blas::Blas(cudaStream_t stream, Precision precision) : precision_(precision) {
  cublasHandle_t handle = nullptr;
  CheckBlas(cublasCreate(&handle), "starting");
  handle_.reset(handle);
  CheckBlas(cublasSetStream(handle, stream), "starting");
}

// cuBLAS is column-major, so it sees each matrix transposed and is given the factors swapped.
void Blas::Multiply(const Factor& left, const Factor& right, Result result, DeviceView target,
                    std::optional<Precision> precision) {
  const auto op = [](const Factor& factor) {
    return factor.transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
  };
  const float one = 1;
  const float kept = result == Result::kAdd ? 1 : 0;
  const int depth = left.transposed ? left.view.rows() : left.view.cols();
  CheckBlas(cublasGemmEx(handle_.get(), op(right), op(left), target.cols(), target.rows(), depth,
                         &one, right.view.data(), CUDA_R_32F, LeadingDimension(right.view),
                         left.view.data(), CUDA_R_32F, LeadingDimension(left.view), &kept,
                         target.data(), CUDA_R_32F, LeadingDimension(target),
                         ComputeType(precision.value_or(precision_)), CUBLAS_GEMM_DEFAULT),
            "multiplying matrices");
}

}  // namespace hearken::cuda
