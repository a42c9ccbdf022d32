#include "train/parallel/ranks.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <climits>
#include <cstdlib>
#include <exception>
#include <utility>

#include "base/duration.h"
#include "base/log.h"

namespace hearken {

void RankOptions::Register(Options& options) {
  options.Add("data-parallel", &data_parallel,
              "Under mpirun or srun, train one model on all ranks. With false, each process trains "
              "separately and needs its own directory.");
  options.Add(
      "use-nccl", &use_nccl,
      "All-reduce gradients between GPUs with NCCL; with false, with MPI through host memory.");
  options.Add("rank-timeout", &rank_timeout,
              "Seconds that a rank waits for the others before failing the job.");
}

void RankOptions::Check() const {
  if (!(rank_timeout > 0)) throw UsageError("--rank-timeout must be above 0");
}

Ranks::Ranks(Transport& transport, const RankOptions& options)
    : transport_(&transport),
      options_(options),
      thread_([this](const std::stop_token& stop) { Serve(stop); }) {}

void Ranks::Queue(Exchange exchange) {
  const std::lock_guard lock(mutex_);
  if (failure_) return;
  queue_.push_back(std::move(exchange));
  queued_.notify_one();
}

void Ranks::Serve(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (queued_.wait(lock, stop, [&] { return !queue_.empty(); })) {
    const Exchange exchange = std::move(queue_.front());
    lock.unlock();
    std::optional<std::string> failure;
    if (const int failed = transport_->Least(exchange.failure ? rank() : size()); failed < size()) {
      failure = fmt::format("rank {}: {}", failed,
                            transport_->Gather(exchange.failure.value_or(""))[failed]);
    } else if (exchange.action) {
      exchange.action();
    }
    lock.lock();
    queue_.pop_front();
    if (failure) queue_.clear();
    failure_ = failure;
    if (queue_.empty()) finished_.notify_one();
  }
}

bool Ranks::Idle() {
  const std::lock_guard lock(mutex_);
  return queue_.empty() && !failure_;
}

void Ranks::Await(const std::function<bool()>& done, Patience patience) {
  constexpr double kFirstReminder = 120;
  for (WaitReminder waiting(kFirstReminder); !done();) {
    if (while_waiting_) while_waiting_();
    std::unique_lock lock(mutex_);
    if (failure_) throw RankFailure("{}", *failure_);
    // The end of an exchange wakes us. Whatever else is awaited, or has just ended, is polled.
    const double pause = queue_.empty() ? std::clamp(waiting.Elapsed() / 64, 1e-6, 1e-3) : 0.02;
    finished_.wait_for(lock, std::chrono::duration<double>(pause));
    lock.unlock();
    if (patience == Patience::kEndless) continue;
    if (waiting.Elapsed() > options_.rank_timeout && !done()) {
      timed_out_ = true;
      throw RankFailure(
          "rank {} has waited {} s for the others, so one is dead or stuck; the same command "
          "resumes (if they are only slow, raise --rank-timeout)",
          rank(), options_.rank_timeout);
    }
    if (waiting.IsDue()) {
      Speak("warning: ", fmt::format("rank {} has waited {} for the others", rank(),
                                     FormatDuration(waiting.Elapsed())));
    }
  }
}

std::vector<std::string> Ranks::Gather(std::string message, Patience patience,
                                       const std::function<void()>& meanwhile) {
  if (transport_ == nullptr) return {std::move(message)};
  const auto messages = std::make_shared<std::vector<std::string>>();
  Queue(
      {[this, messages, message = std::move(message)] { *messages = transport_->Gather(message); },
       {}});
  const auto arrived = [&] {
    if (meanwhile) meanwhile();
    return Idle();
  };
  Await(arrived, patience);
  return std::move(*messages);
}

std::vector<int> Ranks::LocalRanks() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  gethostname(name.data(), name.size() - 1);
  const std::vector<std::string> hosts = Gather(name.data());
  std::vector<int> local;
  for (int other = 0; other < size(); ++other) {
    if (hosts[other] == hosts[rank()]) local.push_back(other);
  }
  return local;
}

void Ranks::StartSum(std::shared_ptr<std::vector<float>> owner, std::span<float> part) {
  HEARKEN_CHECK(transport_ != nullptr);
  Queue({[this, owner = std::move(owner), part] { transport_->Sum(part); }, {}});
}

void Ranks::Speak(std::string_view severity, std::string_view text) {
  quiet_.reset();
  LogMessage(severity, text);
  if (!leads()) quiet_.emplace();
}

void Ranks::Run(const std::function<void()>& body) {
  if (transport_ == nullptr) return body();
  if (!leads()) quiet_.emplace();
  std::exception_ptr error;
  std::optional<std::string> own_failure;
  try {
    body();
  } catch (const std::exception& thrown) {
    error = std::current_exception();
    own_failure = thrown.what();
  }
  End(own_failure);
  quiet_.reset();
  if (!leads()) return;
  if (error) std::rethrow_exception(error);
  if (failure_) throw RankFailure("{}", *failure_);
}

void Ranks::End(const std::optional<std::string>& own_failure) {
  while_waiting_ = {};
  if (!timed_out_) {
    Queue({{}, own_failure});
    try {
      Await([&] { return Idle(); }, own_failure ? Patience::kLimited : Patience::kEndless);
    } catch (const RankFailure&) {
      // Run reports it.
    }
  }
  if (timed_out_) {
    // The thread is inside MPI, and will never come out.
    Speak("error: ", own_failure.value_or("the other ranks stopped responding"));
    std::_Exit(EXIT_FAILURE);
  }
  thread_ = {};
  transport_->Finish();
}

}  // namespace hearken
