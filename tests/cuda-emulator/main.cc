// Runs the every-backend suites on the emulated GPU, in place of tests/unit/support/backends.cc.
#include <cstdlib>

#include "emulator.h"
#include "matrix/open-backend.h"
#include "matrix/probe/survey.h"
#include "support/backends.h"

namespace hearken {

// What a sanitizer finds does not depend on the order.
std::vector<std::string> TestBackendNames() {
  if (emulator::ActiveSanitizer() != emulator::Sanitizer::kNone) return {"shuffled"};
  return {"forward", "reverse", "shuffled"};
}

std::vector<std::string> TestGpuNames() { return {"shuffled"}; }

std::unique_ptr<Backend> OpenTestBackend(const std::string& name) {
  using emulator::Order;
  emulator::settings.order = name == "forward"   ? Order::kForward
                             : name == "reverse" ? Order::kReverse
                                                 : Order::kShuffled;
  // The LSTM then takes its wide tiles wherever it can.
  if (name == "reverse") emulator::settings.multiprocessors = 1;
  return OpenBackend({.use_gpu = UseGpu::kYes});
}

namespace {

// A test starts afresh, so that it repeats when run alone, and must give back all its memory.
class FreshDevice : public testing::EmptyTestEventListener {
  void OnTestStart(const testing::TestInfo&) override {
    emulator::settings = {};
    emulator::counters = {};
  }
  void OnTestEnd(const testing::TestInfo&) override { EXPECT_EQ(emulator::DeviceBytesInUse(), 0U); }
};

}  // namespace
}  // namespace hearken

// A race stops the program, so that the test that was running is the one that fails.
extern "C" const char* __tsan_default_options() { return "halt_on_error=1"; }

int main(int argc, char** argv) {
  unsetenv("HEARKEN_CUDA_MODULE");  // Ours lies beside the program.
  setenv("EMULATED_GPUS", "2", 1);
  hearken::AssignGpu(1);  // A new thread starts on the other.
  hearken::SkipGpuSelfCheck();
  GTEST_FLAG_SET(filter, "Backends/*:Emula*");
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  testing::InitGoogleTest(&argc, argv);
  testing::UnitTest::GetInstance()->listeners().Append(new hearken::FreshDevice);
  return RUN_ALL_TESTS();
}
