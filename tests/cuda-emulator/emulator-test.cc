// Plants each kind of mistake that the emulator is trusted to catch.
#include "emulator.h"

#include <csignal>

#include "matrix/cuda/launch.h"
#include "matrix/cuda/matrix-kernels.h"
#include "matrix/cuda/queue.h"
#include "support/backends.h"
#include "workload.h"

namespace hearken {
namespace {

using emulator::ActiveSanitizer;
using emulator::Barrier;
using emulator::Order;
using emulator::Sanitizer;
using emulator::settings;

Matrix GradientIn(const std::string& order) {
  const auto backend = OpenTestBackend(order);
  return Workload(*backend).Gradient();
}

TEST(Emulator, CatchesTheRemovalOfEachBarrierInTheKernels) {
  const Matrix expected = GradientIn("forward");
  const std::set<Barrier> barriers = emulator::counters.barriers;
  ASSERT_GE(barriers.size(), 5U);
  const auto goes_wrong = [&](const std::string& order) -> bool {
    try {
      return !MatricesNear(GradientIn(order), expected, 1e-4);
    } catch (const Error&) {
      return true;  // Training has noticed NaNs.
    }
  };
  for (const Barrier& barrier : barriers) {
    SCOPED_TRACE(fmt::format("without {}:{}", barrier.file, barrier.line));
    if (ActiveSanitizer() == Sanitizer::kThread) {
      EXPECT_DEATH((settings.removed_barrier = barrier, GradientIn("forward")),
                   fmt::format("data race.*{}", barrier.file));
    } else if (barrier.whole_block) {  // Shuffles hide a missing __syncwarp from all but TSan.
      settings.removed_barrier = barrier;
      EXPECT_TRUE(goes_wrong("forward") || goes_wrong("reverse"));
    }
  }
}

TEST(Emulator, CatchesABarrierThatSomeThreadsMiss) {
  const auto run = [](unsigned waiting) {
    void (*kernel)(unsigned) = [](unsigned count) {
      if (threadIdx.x < count) __syncthreads();
    };
    cuda::Launch("testing", kernel, {1, 64}, nullptr, waiting);
    cudaStreamSynchronize(nullptr);
  };
  run(64);
  EXPECT_DEATH(run(32), "some threads of a block reached");
  EXPECT_DEATH(run(40), "some threads of a warp reached");
}

TEST(Emulator, RefusesLaunchesThatACardWould) {
  const auto launch = [](const cuda::LaunchShape& shape) {
    return cuda::TryLaunch(
        +[] {}, shape, nullptr);
  };
  EXPECT_EQ(launch({0, 32}), cudaErrorInvalidConfiguration);
  EXPECT_EQ(launch({{1, 65536}, 32}), cudaErrorInvalidConfiguration);
  EXPECT_EQ(launch({1, {64, 17}}), cudaErrorInvalidConfiguration);
  EXPECT_EQ(launch({1, 32, (48 << 10) + 4}), cudaErrorInvalidValue);
  EXPECT_EQ(launch({1, 32, 48 << 10}), cudaSuccess);
  cudaStreamSynchronize(nullptr);
  EXPECT_DEATH(cudaMalloc(nullptr, 0), "an empty allocation");
}

// One value on the device, and two streams.
class EmulatorMemory : public testing::Test {
 protected:
  float* data() const { return reinterpret_cast<float*>(memory_.get()); }
  void Fill(cuda::Queue& queue, float value, int count = 1) {
    cuda::QueueFill(queue.stream(), {data(), 1, count, count}, value);
  }
  float Read(cuda::Queue& queue) {
    float value = 0;
    queue.Download(data(), std::as_writable_bytes(std::span(&value, 1)));
    return value;
  }

  cuda::DeviceMemory memory_ = cuda::AllocateDevice(sizeof(float));
  cuda::Queue first_{1, 4};
  cuda::Queue second_{1, 4};
};

TEST_F(EmulatorMemory, CatchesTheHostReadingTheDevice) {
  Fill(first_, 1);
  first_.Wait();
  if (ActiveSanitizer() == Sanitizer::kNone) {
    EXPECT_EXIT(std::exit(*data() == 1), testing::KilledBySignal(SIGSEGV), "");
  } else {
    EXPECT_DEATH(std::exit(*data() == 1), "SEGV");
  }
}

TEST_F(EmulatorMemory, CatchesOneValueTooMany) {
  EXPECT_DEATH((Fill(first_, 1, 2), memory_.reset()), ActiveSanitizer() == Sanitizer::kAddress
                                                          ? "use-after-poison.*FillKernel"
                                                          : "wrote outside an allocation");
  float values[2];
  EXPECT_DEATH(first_.Download(data(), std::as_writable_bytes(std::span(values))),
               "not within device memory");
}

TEST_F(EmulatorMemory, CatchesAReadThatDoesNotWaitForAnotherStream) {
  settings.order = Order::kForward;
  Fill(first_, 1);
  EXPECT_TRUE(std::isnan(Read(second_)));
  first_.Wait();
  EXPECT_EQ(Read(second_), 1);
}

TEST_F(EmulatorMemory, CatchesAWriteThatOvertakesAnotherStream) {
  settings.order = Order::kReverse;
  Fill(first_, 1);
  first_.Wait();
  float value = 0;
  cudaMemcpyAsync(&value, data(), sizeof(float), cudaMemcpyDeviceToHost, first_.stream());
  Fill(second_, 2);
  first_.Wait();
  EXPECT_EQ(value, 2);
}

TEST_F(EmulatorMemory, CatchesPinnedMemoryReusedTooSoon) {
  const cuda::PinnedMemory pinned = cuda::AllocatePinned(sizeof(float));
  auto* value = reinterpret_cast<float*>(pinned.get());
  *value = 1;
  cudaMemcpyAsync(data(), value, sizeof(float), cudaMemcpyHostToDevice, first_.stream());
  *value = 2;
  EXPECT_EQ(Read(first_), 2);
}

}  // namespace
}  // namespace hearken
