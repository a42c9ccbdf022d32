// cuBLAS's product, with its checks, in plain loops.
#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "cublas_v2.h"
#include "internals.h"

using namespace hearken::emulator;

struct cublasContext {
  cudaStream_t stream = nullptr;
  bool kernels_loaded = false;
};

namespace {

// A column-major matrix of the given shape after `op`.
struct Operand {
  int stored_rows() const { return op == CUBLAS_OP_N ? rows : cols; }
  int stored_cols() const { return op == CUBLAS_OP_N ? cols : rows; }

  size_t Bytes() const {
    return sizeof(float) * (static_cast<size_t>(stored_cols() - 1) * leading + stored_rows());
  }

  std::vector<float> Gather(cublasComputeType_t compute) const {
    std::vector<float> values;
    values.reserve(static_cast<size_t>(rows) * cols);
    for (ptrdiff_t col = 0; col < cols; ++col) {
      for (ptrdiff_t row = 0; row < rows; ++row) {
        const float value = data[op == CUBLAS_OP_N ? col * leading + row : row * leading + col];
        values.push_back(Round(value, compute));
      }
    }
    return values;
  }

  static float Round(float value, cublasComputeType_t compute) {
    if (compute == CUBLAS_COMPUTE_32F) return value;
    const uint32_t unit = 1U << (23 - (compute == CUBLAS_COMPUTE_32F_FAST_TF32 ? 10 : 7));
    return std::bit_cast<float>((std::bit_cast<uint32_t>(value) + unit / 2) & ~(unit - 1));
  }

  const float* data;
  int leading;
  cublasOperation_t op;
  int rows;
  int cols;
};

}  // namespace

const char* cublasGetStatusString(cublasStatus_t status) {
  return status == CUBLAS_STATUS_INVALID_VALUE ? "invalid value" : "failure";
}

cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  if (AllocationFails()) return CUBLAS_STATUS_ALLOC_FAILED;
  *handle = new cublasContext;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
  FinishAllStreams();
  delete handle;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
  handle->stream = stream;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t a_op, cublasOperation_t b_op,
                            int m, int n, int k, const void* alpha, const void* a, cudaDataType,
                            int lda, const void* b, cudaDataType, int ldb, const void* beta,
                            void* result, cudaDataType, int ldc, cublasComputeType_t compute,
                            cublasGemmAlgo_t) {
  auto* const c = static_cast<float*>(result);
  if (std::min({m, n, k}) <= 0) Fault("an empty product");
  const Operand left{static_cast<const float*>(a), lda, a_op, m, k};
  const Operand right{static_cast<const float*>(b), ldb, b_op, k, n};
  for (const Operand& operand : {left, right, Operand{c, ldc, CUBLAS_OP_N, m, n}}) {
    if (operand.leading < operand.stored_rows()) return CUBLAS_STATUS_INVALID_VALUE;
    RequireDeviceMemory(operand.data, operand.Bytes(), "a matrix of a product");
  }
  // cuBLAS loads its kernels on first use, which takes device memory.
  if (!handle->kernels_loaded && AllocationFails()) {
    Fail(cudaErrorMemoryAllocation);
    return CUBLAS_STATUS_EXECUTION_FAILED;
  }
  handle->kernels_loaded = true;
  ++counters.products;
  Enqueue(handle->stream,
          [=, scale = *static_cast<const float*>(alpha), kept = *static_cast<const float*>(beta)] {
            const std::vector<float> x = left.Gather(compute);
            const std::vector<float> y = right.Gather(compute);
            for (ptrdiff_t col = 0; col < n; ++col) {
              std::vector<float> sums(m);
              for (ptrdiff_t i = 0; i < k; ++i) {
                for (int row = 0; row < m; ++row) sums[row] += x[i * m + row] * y[col * k + i];
              }
              for (int row = 0; row < m; ++row) {
                float& target = c[col * ldc + row];
                target = scale * sums[row] + (kept == 0 ? 0 : kept * target);
              }
            }
          });
  return CUBLAS_STATUS_SUCCESS;
}
