#pragma once
#include <array>
#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>

namespace hearken {

// What the server counts. Threads share it.
class Metrics {
 public:
  std::atomic<int> streams = 0;  // Now.
  std::atomic<int> uploads = 0;
  std::atomic<int64_t> streams_opened = 0;
  std::atomic<double> stream_audio = 0;  // Seconds.
  std::atomic<double> upload_audio = 0;

  void CountResponse(int status);
  // From a stream's message to its reply.
  void CountDelay(double seconds);

  // In Prometheus's text format.
  std::string Format() const;

 private:
  static constexpr std::array kDelayBounds{0.005, 0.02, 0.05, 0.1, 0.3, 1.0, 3.0};

  mutable std::mutex mutex_;
  std::map<int, int64_t> responses_;
  std::array<int64_t, kDelayBounds.size() + 1> delays_{};
  double delay_sum_ = 0;
};

}  // namespace hearken
