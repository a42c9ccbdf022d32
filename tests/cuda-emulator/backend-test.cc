// What only the emulator can see of the CUDA backend: its calls, its traffic and a full device.
#include <thread>

#include "cublas_v2.h"
#include "emulator.h"
#include "matrix/cuda/launch.h"
#include "matrix/encoder-ops.h"
#include "matrix/open-backend.h"
#include "matrix/packed-weights.h"
#include "support/backends.h"
#include "train/optimizer.h"
#include "workload.h"

namespace hearken {
namespace {

using emulator::Counters;
using emulator::counters;
using emulator::settings;

class EmulatedBackend : public testing::Test {
 protected:
  // The calls that `action` makes, starting from an idle device.
  Counters Count(const std::function<void()>& action) {
    backend().Synchronize();
    counters = {};
    action();
    return counters;
  }

  Backend& backend() { return *backend_; }

 private:
  std::unique_ptr<Backend> backend_ = OpenTestBackend("forward");
};

TEST_F(EmulatedBackend, EachStepTakesAtMostOneLaunchAndNoWait) {
  const LstmShape shape{3, 5, 2};
  const Pass pass = Pass::kTraining;
  DeviceBuffer weights(backend()), packed(backend()), in(backend()), reserve(backend());
  DeviceBuffer out(backend()), in_grad(backend());
  backend().PackLstm(shape, pass, weights.Zeros(1, shape.parameter_count()),
                     packed.Resize(1, backend().PackedLstmSize(shape, pass)));
  const auto count = [&](int steps) {
    const BatchLayout batch({steps, steps - 1, 2});
    const int rows = batch.rows();
    const LstmArgs args{shape,
                        pass,
                        batch,
                        packed.view(),
                        in.Zeros(rows, shape.inputs),
                        reserve.Resize(rows, backend().LstmReserveWidth(shape, pass))};
    out.Resize(rows, shape.outputs());
    in_grad.Resize(rows, shape.inputs);
    const Counters forward = Count([&] { backend().Lstm(args, out.view()); });
    return std::pair(forward, Count([&] {
                       backend().LstmGradient(args, {out.view(), in_grad.view(), weights.view()});
                     }));
  };
  count(3);  // Takes the scratch memory.
  for (const int steps : {4, 60}) {
    const auto [forward, backward] = count(steps);
    for (const Counters& calls : {forward, backward}) {
      EXPECT_LE(calls.launches + calls.products + calls.copies, steps + 12);
      EXPECT_EQ(calls.waits, 0);
      EXPECT_EQ(calls.allocations, 0);
    }
  }
}

TEST_F(EmulatedBackend, ATrainingStepBringsBackOnlyLossesLabelsAndTheGradientNorm) {
  Workload workload(backend());
  Optimizer optimizer(workload.network(), UpdateRule::kAdamW, {});
  const auto step = [&](const Batch& batch) {
    return Count([&] {
      workload.Run(batch);
      optimizer.Update(AdamWSettings(0.01F, 0, 1));
    });
  };
  step(Workload::MakeBatch(30));  // Takes the memory.
  const Batch batch = Workload::MakeBatch();
  const Counters calls = step(batch);
  const size_t frames = batch.parts[0].packed.layout.rows();
  EXPECT_LE(calls.bytes_downloaded,
            Workload::kUtterances * sizeof(float) + frames * sizeof(int32_t) + sizeof(double));
  EXPECT_GT(calls.pinned_bytes_uploaded, frames * Workload::kInputs * sizeof(float));
  EXPECT_EQ(calls.pageable_bytes_uploaded, 0U);
  EXPECT_EQ(calls.allocations, 0);
  // One for each of those three, and one at the end of each pass.
  EXPECT_LE(calls.waits, 5);
}

TEST_F(EmulatedBackend, BatchesSortedByLengthSeldomAllocate) {
  DeviceBuffer buffer(backend());
  const Counters calls = Count([&] {
    for (int rows = 1000; rows < 1100; ++rows) buffer.Resize(rows, 8);
  });
  EXPECT_LE(calls.allocations, 5);
}

TEST_F(EmulatedBackend, AnUploadAheadWaitsForNoOp) {
  // More than the ring of pinned memory holds.
  Matrix frames(2500, 1000);
  for (int row = 0; row < frames.rows(); ++row) frames(row, row % 1000) = static_cast<float>(row);
  DeviceBuffer other(backend()), ahead(backend());
  const Counters calls = Count([&] {
    other.Zeros(1, 1);
    backend().UploadAhead(frames, ahead.Resize(frames.rows(), frames.cols()));
  });
  EXPECT_GT(calls.waits, 0);
  EXPECT_EQ(calls.kernels_finished, 0);
  EXPECT_EQ(calls.pinned_bytes_uploaded, frames.size() * sizeof(float));
  backend().Synchronize();
  EXPECT_EQ(Download(backend(), ahead.view()), frames);
}

TEST_F(EmulatedBackend, EmptyTensorsReachNoCall) {
  DeviceBuffer weights(backend()), empty(backend()), other(backend());
  weights.Zeros(1, 12);
  const Counters calls = Count([&] {
    const DeviceView none = empty.Zeros(0, 3);
    backend().Upload(Matrix(0, 3), none);
    backend().UploadAhead(Matrix(0, 3), none);
    backend().Linear({{3, 3}, weights.view(), none, other.Resize(0, 3)});
    backend().LinearGradient({weights.view(), none, none, none, weights.view()});
    backend().Activate(Activation::kSoftmax, none, none);
    backend().ActivationGradient(Activation::kTanh, none, none);
    backend().Dropout({{}, 0.5F, none});
    backend().CtcLoss({BatchLayout(), {}, none, none});
    backend().Argmax(none);
    backend().SumOfSquares(none);
    backend().Update({{}, none, none, none, none});
    Download(backend(), none);
  });
  EXPECT_EQ(calls.launches + calls.products + calls.copies + calls.allocations, 0);
}

TEST_F(EmulatedBackend, RowsMayLieMoreThanTwoToThe32ValuesApart) {
  constexpr int kRows = 17;
  constexpr int kCols = 4;
  settings.memory_bytes = size_t{20} << 30;
  const LstmShape shape{kCols, kCols / 2, 2};
  const BatchLayout batch({9, 8});
  const std::vector<uint32_t> seeds(kRows, 5);
  const auto run = [&](size_t stride) {
    DeviceBuffer rows(backend()), weights(backend()), packed(backend()), reserve(backend());
    rows.Resize(kRows, stride);
    const auto part = [&](int n) { return rows.view().Cols(n * kCols, kCols); };
    weights.Assign(RandomMatrix(1, static_cast<int>(shape.parameter_count()), 1));
    backend().PackLstm(shape, Pass::kTraining, weights.view(),
                       packed.Resize(1, backend().PackedLstmSize(shape, Pass::kTraining)));
    reserve.Resize(kRows, backend().LstmReserveWidth(shape, Pass::kTraining));
    const LstmArgs args{shape,          Pass::kTraining,      batch,  packed.view(), part(0),
                        reserve.view(), CellDropout::kUpdate, part(1)};
    backend().Upload(RandomMatrix(kRows, kCols, 2), part(0));
    backend().Fill(part(1), 1);
    backend().Dropout({seeds, 0.25F, part(1)});
    backend().Lstm(args, part(2));
    backend().Activate(Activation::kTanh, part(2), part(2));
    backend().CtcLoss({batch, {{1, 2}, {3}}, part(2), part(3)});
    backend().ActivationGradient(Activation::kTanh, part(2), part(3));
    backend().LstmGradient(args, {part(3), part(4), weights.view()});
    backend().Activate(Activation::kSoftmax, part(4), part(5));
    return std::pair(Download(backend(), rows.view().Cols(0, 6 * kCols)),
                     backend().Argmax(part(5)));
  };
  EXPECT_EQ(run(size_t{1} << 28), run(6 * kCols));
}

TEST_F(EmulatedBackend, Tf32AndBf16RoundTheProductsOnlyOnRequest) {
  const Matrix weight(1, 1, {1 + 0x1p-9F + 0x1p-13F});
  const auto product = [&](const BackendOptions& options, bool in_fp32 = false) {
    const std::unique_ptr<Backend> device = OpenBackend(options);
    const float bias[] = {0};
    const PackedLinear layer(*device, {{Tensor::Of(weight.View())}, bias},
                             in_fp32 ? Precision::kFp32 : device->precision());
    DeviceBuffer x(*device), y(*device);
    layer.Run(*device, x.Assign(Matrix(1, 1, {1})), y.Resize(1, 1));
    return y.ToVector()[0];
  };
  EXPECT_EQ(product({.use_gpu = UseGpu::kYes}), weight(0, 0));
  EXPECT_EQ(product({.use_gpu = UseGpu::kYes, .tf32 = true}), 1 + 0x1p-9F);
  EXPECT_EQ(product({.use_gpu = UseGpu::kYes, .precision = Precision::kTf32}), 1 + 0x1p-9F);
  EXPECT_EQ(product({.use_gpu = UseGpu::kYes, .precision = Precision::kBf16}), 1);
  EXPECT_EQ(product({.use_gpu = UseGpu::kYes, .precision = Precision::kBf16}, true), weight(0, 0));
}

TEST_F(EmulatedBackend, AFailedAllocationLeavesNoErrorBehind) {
  settings.memory_bytes = emulator::DeviceBytesInUse() + 4096;
  DeviceBuffer buffer(backend());
  EXPECT_THROW(buffer.Resize(1, 1025), OutOfMemory);
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
  buffer.Zeros(1, 1024);
  EXPECT_EQ(buffer.ToVector(), std::vector<float>(1024));
}

TEST_F(EmulatedBackend, OtherErrorsAreNotTakenForALackOfMemory) {
  const auto fail = [] {
    try {
      cuda::Check(cudaErrorLaunchFailure, "running an LSTM");
    } catch (const OutOfMemory&) {
      FAIL();
    }
  };
  EXPECT_TRUE(FailsWith(fail, {"running an LSTM", "719", "--use-gpu=no"}));
}

TEST_F(EmulatedBackend, AStepOfTheUsualLayerIsOneWaveOfBlocksOnAnH100) {
  const LstmShape shape{1, 320, 2};
  const BatchLayout batch(std::vector<int>(64, 1));
  const Pass pass = Pass::kInference;
  DeviceBuffer packed(backend()), in(backend()), reserve(backend()), out(backend());
  const LstmArgs args{shape,           pass,
                      batch,           packed.Zeros(1, backend().PackedLstmSize(shape, pass)),
                      in.Zeros(64, 1), reserve.Resize(64, backend().LstmReserveWidth(shape, pass))};
  EXPECT_LE(Count([&] { backend().Lstm(args, out.Resize(64, 640)); }).most_blocks, 2U * 132);
}

TEST_F(EmulatedBackend, AnyThreadMayUseACardThatIsNotTheFirst) {
  Workload workload(backend());
  const Matrix expected = workload.Gradient();
  std::jthread([&] { EXPECT_EQ(workload.Gradient(), expected); }).join();
  DeviceBuffer values(backend());
  values.Zeros(1, 1);
  std::jthread([&] { backend().encoder_ops().Add(values.view(), values.view()); }).join();
  EXPECT_EQ(values.ToVector(), std::vector<float>{0});
  std::jthread([other = OpenTestBackend("forward")]() mutable { other.reset(); }).join();
}

TEST_F(EmulatedBackend, AFailureInCublasIsALackOfMemoryOnlyIfItMayBe) {
  DeviceBuffer weights(backend()), row(backend());
  weights.Zeros(1, 2);
  row.Zeros(1, 2);
  const auto outcome = [&](int status) -> std::string {
    settings.blas_status = status;
    try {
      backend().Linear({{1, 1}, weights.view(), row.view().Cols(0, 1), row.view().Cols(1, 1)});
    } catch (const OutOfMemory&) {
      return "memory";
    } catch (const Error& error) {
      return error.what();
    }
    return "";
  };
  EXPECT_EQ(outcome(CUBLAS_STATUS_EXECUTION_FAILED), "memory");
  EXPECT_TRUE(outcome(CUBLAS_STATUS_EXECUTION_FAILED).starts_with("cuBLAS failed"));
  settings.memory_bytes = 100 << 20;
  for (const int status :
       {CUBLAS_STATUS_EXECUTION_FAILED, CUBLAS_STATUS_INTERNAL_ERROR, CUBLAS_STATUS_ALLOC_FAILED})
    EXPECT_EQ(outcome(status), "memory");
  EXPECT_TRUE(outcome(CUBLAS_STATUS_INVALID_VALUE).starts_with("cuBLAS failed"));
  EXPECT_EQ(outcome(0), "");
}

TEST_F(EmulatedBackend, AnIllegalAccessIsNotTakenForALackOfMemory) {
  Workload workload(backend());
  settings.memory_bytes = 100 << 20;
  settings.is_ruined = true;
  EXPECT_TRUE(FailsWith([&] { workload.Gradient(); }, {"illegal memory access", "700"}));
  EXPECT_EQ(cudaGetLastError(), cudaErrorIllegalAddress);
  settings.is_ruined = false;
}

class EmulatedSmallDevice : public EmulatedBackend {
 protected:
  EmulatedSmallDevice() {
    Workload roomy(backend());
    const size_t before = emulator::DeviceBytesInUse();
    expected_ = roomy.Gradient();
    batch_bytes_ = emulator::DeviceBytesInUse() - before;
    backend().ReleaseScratch();
  }

  // Makes the free memory this share of what the batch takes; below 0, memory in use is at stake.
  void Leave(double share) {
    settings.memory_bytes =
        static_cast<size_t>(emulator::DeviceBytesInUse() + share * batch_bytes_);
  }

  Matrix expected_;

 private:
  size_t batch_bytes_;
};

TEST_F(EmulatedSmallDevice, ABatchIsSplitBeforeAnyAllocationFails) {
  Workload workload(backend());
  Leave(0.7);
  testing::internal::CaptureStderr();
  EXPECT_TRUE(MatricesNear(workload.Gradient(), expected_, 1e-5));
  EXPECT_NE(testing::internal::GetCapturedStderr().find("splitting"), std::string::npos);
  EXPECT_EQ(counters.failed_allocations, 0);
}

TEST_F(EmulatedSmallDevice, ABatchRecoversWhenAnotherJobTakesTheMemory) {
  Workload workload(backend());
  workload.Run(Workload::MakeBatch(Workload::kLabels));
  Leave(-0.4);
  EXPECT_TRUE(MatricesNear(workload.Gradient(), expected_, 1e-5));
  EXPECT_GT(counters.failed_allocations, 0);
}

TEST_F(EmulatedSmallDevice, AnUtteranceThatCannotFitIsNamed) {
  Workload workload(backend());
  Leave(0.1);
  EXPECT_TRUE(FailsWith([&] { workload.Gradient(); }, {"utterance u", "bytes) is free on GPU 1"}));
}

TEST_F(EmulatedSmallDevice, AnyOneAllocationMayFail) {
  int failures = 0;
  for (;; ++failures) {
    SCOPED_TRACE(failures);
    const auto device = OpenTestBackend("shuffled");
    Workload workload(*device);
    settings.allocations_before_failure = failures;
    EXPECT_TRUE(MatricesNear(workload.Gradient(), expected_, 1e-5));
    if (settings.allocations_before_failure) break;
  }
  EXPECT_GE(failures, 10);
}

TEST(EmulatedStart, EachFailedAllocationIsReportedAndLeaksNothing) {
  BackendOptions{.use_gpu = UseGpu::kYes}.Check();
  for (int failures = 0; failures < 4; ++failures) {
    settings.allocations_before_failure = failures;
    EXPECT_TRUE(FailsWith([] { OpenTestBackend("forward"); }, {"cannot start GPU 1"})) << failures;
    EXPECT_EQ(cudaGetLastError(), cudaSuccess);
  }
}

}  // namespace
}  // namespace hearken
