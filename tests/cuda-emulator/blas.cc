// cuBLAS's products, with their checks, in plain loops. As the real library has a runtime of its
// own, no failure here shows in cudaGetLastError.
#include <algorithm>
#include <bit>
#include <chrono>
#include <csignal>
#include <thread>
#include <utility>
#include <vector>

#include "cublas_v2.h"
#include "internals.h"

using namespace hearken::emulator;

struct cublasContext {
  int device = CurrentDevice();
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

struct Product {
  // cuBLAS chooses a kernel by the shape, and so the order of the sums depends on that.
  void Run() const {
    const int m = left.rows;
    const int depth = left.cols;
    const int slice = 8 << (m + right.cols) % 4;
    const std::vector<float> x = left.Gather(compute);
    const std::vector<float> y = right.Gather(compute);
    std::vector<float> part(m);
    for (ptrdiff_t col = 0; col < right.cols; ++col) {
      std::vector<float> sums(m);
      for (ptrdiff_t i = 0; i < depth; ++i) {
        const float factor = y[col * depth + i];
        for (int row = 0; row < m; ++row) part[row] += x[i * m + row] * factor;
        if ((i + 1) % slice != 0 && i + 1 != depth) continue;
        for (int row = 0; row < m; ++row) sums[row] += std::exchange(part[row], 0);
      }
      for (int row = 0; row < m; ++row) {
        float& target = result[col * leading + row];
        target = scale * sums[row] + (kept == 0 ? 0 : kept * target);
      }
    }
  }

  Operand left;
  Operand right;
  float* result;
  int leading;
  float scale;
  float kept;
  cublasComputeType_t compute;
};

cublasStatus_t Queue(cublasHandle_t handle, const Product& product) {
  const int m = product.left.rows;
  const int n = product.right.cols;
  if (std::min({m, n, product.left.cols}) <= 0) Fault("an empty product");
  if (handle->device != CurrentDevice()) Fault("cuBLAS was called on another GPU than its own");
  for (const Operand& operand :
       {product.left, product.right, Operand{product.result, product.leading, CUBLAS_OP_N, m, n}}) {
    if (operand.leading < operand.stored_rows()) return CUBLAS_STATUS_INVALID_VALUE;
    RequireDeviceMemory(operand.data, operand.Bytes(), "a matrix of a product");
  }
  if (settings.blas_status != 0) return static_cast<cublasStatus_t>(settings.blas_status);
  // cuBLAS loads its kernels on first use, which takes device memory.
  if (settings.is_ruined || (!handle->kernels_loaded && AllocationFails()))
    return CUBLAS_STATUS_EXECUTION_FAILED;
  handle->kernels_loaded = true;
  Enqueue(handle->stream, [product] { product.Run(); });
  return CUBLAS_STATUS_SUCCESS;
}

void PlantFault(float& value, cublasComputeType_t compute) {
  static int calls = 0;
  const std::string_view fault = Variable("EMULATED_FAULT");
  if (fault == "wrong" || (fault == "wrong-rounded" && compute != CUBLAS_COMPUTE_32F)) value += 8;
  if (fault == "unsteady") value += 1e-7F * static_cast<float>(++calls % 17);
  if (fault == "illegal-access") settings.is_ruined = true;
  if (fault == "crash") std::raise(SIGKILL);
  if (fault == "hang") std::this_thread::sleep_for(std::chrono::hours(1));
}

}  // namespace

const char* cublasGetStatusString(cublasStatus_t status) {
  return status == CUBLAS_STATUS_INVALID_VALUE ? "invalid value" : "failure";
}

cublasStatus_t cublasGetProperty(libraryPropertyType, int* value) {
  *value = 0;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  if (AllocationFails()) return CUBLAS_STATUS_NOT_INITIALIZED;
  *handle = new cublasContext;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
  if (handle->device != CurrentDevice()) Fault("cuBLAS was ended on another GPU than its own");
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
  ++counters.products;
  return Queue(handle, {{static_cast<const float*>(a), lda, a_op, m, k},
                        {static_cast<const float*>(b), ldb, b_op, k, n},
                        static_cast<float*>(result),
                        ldc,
                        *static_cast<const float*>(alpha),
                        *static_cast<const float*>(beta),
                        compute});
}

cublasStatus_t cublasGemmStridedBatchedEx(cublasHandle_t handle, cublasOperation_t a_op,
                                          cublasOperation_t b_op, int m, int n, int k,
                                          const void* alpha, const void* a, cudaDataType, int lda,
                                          long long a_step, const void* b, cudaDataType, int ldb,
                                          long long b_step, const void* beta, void* result,
                                          cudaDataType, int ldc, long long c_step, int count,
                                          cublasComputeType_t compute, cublasGemmAlgo_t) {
  if (count <= 0) Fault("an empty batch of products");
  // The results may be interleaved, but share no value.
  if (count > 1 && c_step < static_cast<long long>(n - 1) * ldc + m &&
      (c_step < m || (count - 1) * c_step + m > ldc))
    Fault("the results of a batch of products overlap");
  ++counters.products;
  auto* const c = static_cast<float*>(result);
  for (int i = 0; i < count; ++i) {
    const cublasStatus_t status =
        Queue(handle, {{static_cast<const float*>(a) + i * a_step, lda, a_op, m, k},
                       {static_cast<const float*>(b) + i * b_step, ldb, b_op, k, n},
                       c + i * c_step,
                       ldc,
                       *static_cast<const float*>(alpha),
                       *static_cast<const float*>(beta),
                       compute});
    if (status != CUBLAS_STATUS_SUCCESS) return status;
  }
  if (handle->device == 0) Enqueue(handle->stream, [=] { PlantFault(*c, compute); });
  return CUBLAS_STATUS_SUCCESS;
}
