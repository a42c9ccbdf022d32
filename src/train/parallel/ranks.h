#pragma once
#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <thread>
#include <vector>

#include "base/error.h"
#include "base/options.h"
#include "base/quiet-scope.h"
#include "train/parallel/mpi/transport.h"

namespace hearken {

struct RankOptions {
  bool data_parallel = true;
  bool use_nccl = true;
  double rank_timeout = 1800;

  void Register(Options& options);
  void Check() const;
};

// Another rank has failed, or has fallen silent.
class RankFailure : public Error {
 public:
  using Error::Error;
};

// The processes that train one model. Rank 0 leads: it alone writes files and messages.
//
// All the ranks ask for the same exchanges in the same order, and a thread of its own carries them
// out. Each begins with a roll call, which a rank that has failed answers from wherever it was, so
// that the others learn the cause and none is left waiting.
class Ranks {
 public:
  // A process by itself.
  Ranks() = default;
  Ranks(Transport& transport, const RankOptions& options);

  int rank() const { return transport_ != nullptr ? transport_->rank() : 0; }
  int size() const { return transport_ != nullptr ? transport_->size() : 1; }
  bool leads() const { return rank() == 0; }
  const RankOptions& options() const { return options_; }

  // Runs `body`, inside which the rest may be called, and ends together with the other ranks. If
  // any of them throws, the leader alone throws that error.
  void Run(const std::function<void()>& body);

  // kEndless is for the leader's own work, which may take any time.
  enum class Patience { kLimited, kEndless };

  // The message of each rank. `meanwhile` is called now and then until all have come. This and
  // Await throw RankFailure.
  std::vector<std::string> Gather(std::string message, Patience patience = Patience::kLimited,
                                  const std::function<void()>& meanwhile = {});

  // The ranks on this rank's machine, in order. Every rank must ask.
  std::vector<int> LocalRanks();

  // Queues the sum of `part`, which lies in `owner` and must be left alone until Idle.
  void StartSum(std::shared_ptr<std::vector<float>> owner, std::span<float> part);
  bool Idle();

  // Waits for something that depends on the other ranks.
  void Await(const std::function<bool()>& done, Patience patience = Patience::kLimited);

  // Sets what to call now and then during a wait, or with no argument clears it.
  void WhileWaiting(std::function<void()> action = {}) { while_waiting_ = std::move(action); }

 private:
  struct Exchange {
    std::function<void()> action;
    std::optional<std::string> failure;  // This rank's, to announce instead.
  };

  void Queue(Exchange exchange);
  void Serve(const std::stop_token& stop);
  void End(const std::optional<std::string>& own_failure);
  void Speak(std::string_view severity, std::string_view text);

  Transport* transport_ = nullptr;
  RankOptions options_;
  std::optional<QuietScope> quiet_;
  std::function<void()> while_waiting_;
  bool timed_out_ = false;

  std::mutex mutex_;            // Guards the next two.
  std::deque<Exchange> queue_;  // The first is under way.
  std::optional<std::string> failure_;
  std::condition_variable_any queued_;
  std::condition_variable finished_;
  std::jthread thread_;  // Last, so that it stops before the rest goes.
};

}  // namespace hearken
