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

 private:
  struct Destroy {
    void operator()(cublasContext* handle) const;
  };
  std::unique_ptr<cublasContext, Destroy> handle_;
  Precision precision_;
};

inline Blas::Factor Transposed(ConstDeviceView view) { return {view, true}; }

}  // namespace hearken::cuda
