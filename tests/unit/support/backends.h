#pragma once
#include <gtest/gtest.h>

#include <memory>
#include <string>
#include <vector>

#include "matrix/backend.h"

namespace hearken {

// One name for each SIMD target of this CPU, with our own GEMM; "blas", with OpenBLAS for every
// product; and "threads", with the default mixture. With HEARKEN_TEST_GPU=1 the only name is "gpu",
// whose tests fail with the diagnosis if none is usable.
std::vector<std::string> TestBackendNames();
// One of those if it is a GPU, or else none.
std::vector<std::string> TestGpuNames();
std::unique_ptr<Backend> OpenTestBackend(const std::string& name);

// The fixture of the suites that every backend must pass.
class BackendTest : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override { backend_ = OpenTestBackend(GetParam()); }
  Backend& backend() { return *backend_; }

 private:
  std::unique_ptr<Backend> backend_;
};

}  // namespace hearken

#define RUN_ON_EVERY_BACKEND(Suite)                                                           \
  INSTANTIATE_TEST_SUITE_P(Backends, Suite, testing::ValuesIn(::hearken::TestBackendNames()), \
                           [](const auto& test) { return test.param; })

#define RUN_ON_A_GPU(Suite)                                                               \
  GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(Suite);                                   \
  INSTANTIATE_TEST_SUITE_P(Backends, Suite, testing::ValuesIn(::hearken::TestGpuNames()), \
                           [](const auto& test) { return test.param; })
