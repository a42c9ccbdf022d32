#pragma once
#include <cuda_runtime_api.h>

#include <memory>
#include <optional>

#include "matrix/ops.h"

struct cublasContext;

namespace hearken::cuda {

// Matrix products by cuBLAS, on row-major views.
class Blas {
 public:
  Blas(cudaStream_t stream, Precision precision);

  struct Factor {
    ConstDeviceView view;
    bool transposed = false;
  };
  enum class Result { kOverwrite, kAdd };

  void Multiply(const Factor& left, const Factor& right, Result result, DeviceView target,
                std::optional<Precision> precision = {});

  // So many products, whose matrices each lie that many values after the last one's.
  struct Batch {
    int count;
    ptrdiff_t left_step;
    ptrdiff_t right_step;
    ptrdiff_t target_step;
  };
  // The views are those of the first product. The targets are overwritten.
  void MultiplyEach(const Batch& batch, const Factor& left, const Factor& right, DeviceView target,
                    Precision precision);

 private:
  void Require(int status, const char* action);

  struct Destroy {
    void operator()(cublasContext* handle) const;
  };
  std::unique_ptr<cublasContext, Destroy> handle_;
  cudaStream_t stream_;
  Precision precision_;
  bool has_failed_with_room_ = false;
};

inline Blas::Factor Transposed(ConstDeviceView view) { return {view, true}; }

}  // namespace hearken::cuda
