#include "live/live-source.h"

#include <poll.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

#include "base/error.h"
#include "live/pcm-receiver.h"

namespace hearken {
namespace {

constexpr std::chrono::milliseconds kLongestWait{100};

class StandardInput final : public LiveSource {
 public:
  explicit StandardInput(int rate) : rate_(rate) {}

  std::optional<std::vector<float>> Read() override {
    pollfd input{STDIN_FILENO, POLLIN, 0};
    if (poll(&input, 1, kLongestWait.count()) <= 0) return std::vector<float>();
    std::array<char, 1 << 14> bytes{};
    const ssize_t count = read(STDIN_FILENO, bytes.data(), bytes.size());
    if (count == 0) return std::nullopt;
    if (count < 0 && (errno == EINTR || errno == EAGAIN)) return std::vector<float>();
    if (count < 0) throw Error("cannot read standard input: {}", SystemMessage(errno));
    std::vector<float> samples = WithContext("standard input", [&] {
      return receiver_.Push({bytes.data(), static_cast<size_t>(count)});
    });
    if (!samples.empty() && rate() == 0)
      throw UsageError("raw samples do not say their rate; give it, as in --rate=16000");
    if (rate_ != 0 && rate() != rate_)
      throw Error("standard input is a WAV of {} Hz; leave out --rate={}", rate(), rate_);
    return samples;
  }

  int rate() const override { return receiver_.header_rate().value_or(rate_); }

 private:
  int rate_;
  PcmReceiver receiver_;
};

class ThreadedSource final : public LiveSource {
 public:
  explicit ThreadedSource(std::unique_ptr<LiveSource> source) : source_(std::move(source)) {}

  std::optional<std::vector<float>> Read() override {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, kLongestWait, [&] { return has_ended_ || !samples_.empty(); });
    changed_.notify_all();
    if (!has_ended_ || !samples_.empty()) return std::exchange(samples_, {});
    if (failure_) std::rethrow_exception(failure_);
    return std::nullopt;
  }

  int rate() const override { return rate_; }

 private:
  void Run(const std::stop_token& stop) {
    constexpr int64_t kMostSeconds = 10;
    std::exception_ptr failure;
    try {
      while (!stop.stop_requested()) {
        const std::optional<std::vector<float>> more = source_->Read();
        if (!more) break;
        if (more->empty()) continue;
        rate_ = source_->rate();
        std::unique_lock lock(mutex_);
        changed_.wait(lock, stop, [&] { return std::ssize(samples_) < kMostSeconds * rate_; });
        samples_.insert(samples_.end(), more->begin(), more->end());
        changed_.notify_all();
      }
    } catch (const std::exception&) {
      failure = std::current_exception();
    }
    const std::lock_guard lock(mutex_);
    failure_ = std::move(failure);
    has_ended_ = true;
    changed_.notify_all();
  }

  std::unique_ptr<LiveSource> source_;
  std::atomic<int> rate_ = 0;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::vector<float> samples_;
  bool has_ended_ = false;
  std::exception_ptr failure_;
  std::jthread thread_{[this](const std::stop_token& stop) { Run(stop); }};
};

}  // namespace

std::unique_ptr<LiveSource> OpenStandardInput(int rate) {
  return std::make_unique<StandardInput>(rate);
}

std::unique_ptr<LiveSource> ReadAhead(std::unique_ptr<LiveSource> source) {
  return std::make_unique<ThreadedSource>(std::move(source));
}

}  // namespace hearken
