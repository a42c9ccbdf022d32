// MPI's own errors end the job, as its default handler has it, so no result is checked here.
#include <mpi.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <numeric>
#include <thread>

#include "base/build-info.h"
#include "base/stopwatch.h"
#include "train/parallel/mpi/transport.h"

namespace hearken {
namespace {

// MPI waits by spinning, which would take half the core from the backward pass. This yields for as
// long as ranks usually differ in a step, since a core that sleeps is slow to wake, and then
// sleeps.
void Await(const std::function<void(MPI_Request*)>& start) {
  constexpr double kSpinSeconds = 50e-6;
  constexpr double kYieldSeconds = 10e-3;
  constexpr double kLongestPause = 5e-3;
  MPI_Request request = MPI_REQUEST_NULL;
  start(&request);
  const Stopwatch waiting;
  for (int done = 0; done == 0;) {
    if (const double waited = waiting.Elapsed(); waited > kYieldSeconds) {
      std::this_thread::sleep_for(
          std::chrono::duration<double>(std::min(waited / 16, kLongestPause)));
    } else if (waited > kSpinSeconds) {
      std::this_thread::yield();
    }
    // One test may only move a message that the next then acts on.
    for (int i = 0; i < 16 && done == 0; ++i) MPI_Test(&request, &done, MPI_STATUS_IGNORE);
  }
}

class MpiTransport final : public Transport {
 public:
  MpiTransport() {
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
  }

  int rank() const override { return rank_; }
  int size() const override { return size_; }

  int Least(int value) override {
    Await([&](MPI_Request* request) {
      MPI_Iallreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD, request);
    });
    return value;
  }

  void Sum(std::span<float> values) override {
    constexpr int kFewestForBlocking = 4096;
    const auto count = static_cast<int>(values.size());
    // Only the blocking call has Open MPI's best algorithms, and it keeps the data moving.
    if (count >= kFewestForBlocking) {
      MPI_Allreduce(MPI_IN_PLACE, values.data(), count, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
      return;
    }
    Await([&](MPI_Request* request) {
      MPI_Iallreduce(MPI_IN_PLACE, values.data(), count, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD,
                     request);
    });
  }

  std::vector<std::string> Gather(const std::string& message) override {
    const auto own_size = static_cast<int>(message.size());
    std::vector<int> sizes(size_);
    Await([&](MPI_Request* request) {
      MPI_Iallgather(&own_size, 1, MPI_INT, sizes.data(), 1, MPI_INT, MPI_COMM_WORLD, request);
    });
    std::vector<int> starts(size_);
    std::exclusive_scan(sizes.begin(), sizes.end(), starts.begin(), 0);
    std::string all(starts.back() + sizes.back(), '\0');
    Await([&](MPI_Request* request) {
      MPI_Iallgatherv(message.data(), own_size, MPI_BYTE, all.data(), sizes.data(), starts.data(),
                      MPI_BYTE, MPI_COMM_WORLD, request);
    });
    std::vector<std::string> messages;
    messages.reserve(size_);
    for (int rank = 0; rank < size_; ++rank) messages.emplace_back(all, starts[rank], sizes[rank]);
    return messages;
  }

  void Finish() override { MPI_Finalize(); }

 private:
  int rank_ = 0;
  int size_ = 0;
};

}  // namespace
}  // namespace hearken

const char* HearkenMpiVersion() { return hearken::BuildVersion(); }

hearken::Transport* HearkenStartMpi() {
  int level = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &level);
  if (level < MPI_THREAD_SERIALIZED) return nullptr;
  static hearken::MpiTransport transport;
  return &transport;
}
