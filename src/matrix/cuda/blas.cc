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

template <typename View>
int LeadingDimension(const View& view) {
  return std::max(static_cast<int>(view.stride()), view.cols());
}

}  // namespace

void Blas::Destroy::operator()(cublasContext* handle) const { cublasDestroy(handle); }

Blas::Blas(cudaStream_t stream, bool tf32) {
  cublasHandle_t handle = nullptr;
  CheckBlas(cublasCreate(&handle), "starting");
  handle_.reset(handle);
  CheckBlas(cublasSetStream(handle, stream), "starting");
  CheckBlas(cublasSetMathMode(handle, tf32 ? CUBLAS_TF32_TENSOR_OP_MATH : CUBLAS_DEFAULT_MATH),
            "starting");
}

// cuBLAS is column-major, so it sees each matrix transposed and is given the factors swapped.
void Blas::Multiply(const Factor& left, const Factor& right, Result result, DeviceView target) {
  const auto op = [](const Factor& factor) {
    return factor.transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
  };
  const float one = 1;
  const float kept = result == Result::kAdd ? 1 : 0;
  const int depth = left.transposed ? left.view.rows() : left.view.cols();
  CheckBlas(
      cublasSgemm(handle_.get(), op(right), op(left), target.cols(), target.rows(), depth, &one,
                  right.view.data(), LeadingDimension(right.view), left.view.data(),
                  LeadingDimension(left.view), &kept, target.data(), LeadingDimension(target)),
      "multiplying matrices");
}

}  // namespace hearken::cuda
