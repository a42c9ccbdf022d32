#include "train/parallel/shared-objective.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/load-balance.h"
#include "base/stopwatch.h"
#include "train/optimizer.h"
#include "train/parallel/gradient-sum.h"

namespace hearken {
namespace {

// The ranks run one build, so numbers travel as they lie in memory.
template <typename T>
void Append(std::string& bytes, const T& value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof(value));
}

template <typename T>
T Take(std::string_view& bytes) {
  T value;
  HEARKEN_CHECK(bytes.copy(reinterpret_cast<char*>(&value), sizeof(value)) == sizeof(value));
  bytes.remove_prefix(sizeof(value));
  return value;
}

void AppendText(std::string& bytes, const std::string& text) {
  Append(bytes, text.size());
  bytes += text;
}

std::string TakeText(std::string_view& bytes) {
  const auto size = Take<size_t>(bytes);
  std::string text(bytes.substr(0, size));
  bytes.remove_prefix(text.size());
  return text;
}

void AddBatch(const Batch& batch, const BatchResult& result, SharedResult& total) {
  total.stats += result.stats;
  total.skips.insert(total.skips.end(), result.skips.begin(), result.skips.end());
  total.overflows += std::ssize(result.skips) - std::ssize(batch.skips);
}

}  // namespace

std::vector<int> ShareOf(std::span<const int> utterances, int rank, int ranks,
                         const std::function<int64_t(int)>& weight) {
  if (ranks == 1) return {utterances.begin(), utterances.end()};
  std::vector<int64_t> weights(utterances.size());
  std::ranges::transform(utterances, weights.begin(), weight);
  const std::vector<Share> shares = BalanceLoad(weights, ranks);
  std::vector<int> own;
  own.reserve(shares[rank].items.size());
  for (const size_t place : shares[rank].items) own.push_back(utterances[place]);
  return own;
}

struct SharedObjective::Report {
  SharedResult result;
  bool outdated = false;
};

SharedObjective::SharedObjective(Network& network, Ranks& ranks)
    : network_(network), ranks_(ranks), objective_(network) {
  if (ranks.size() == 1) return;
  sum_ = ConnectRanks(ranks, network.backend(), network.gradient());
  overlaps_ = ShouldOverlapSums(ranks, network.backend());
  if (overlaps_) objective_.Watch(*this);
}

void SharedObjective::LayerFinished(int layer) {
  const DeviceView gradient = network_.gradient();
  while (unsent_layers_ > layer) {
    const DeviceView part = network_.PartOf(--unsent_layers_, gradient);
    if (!part.empty()) sum_->Start(static_cast<int>(part.data() - gradient.data()), part.cols());
  }
}

void SharedObjective::StartingAgain() { outdated_ = true; }

SharedObjective::Report SharedObjective::Combine(const Report& own) {
  std::string message;
  Append(message, own.result.stats);
  Append(message, own.result.overflows);
  Append(message, own.result.stop);
  Append(message, own.outdated);
  for (const Skip& skip : own.result.skips) {
    AppendText(message, skip.key);
    AppendText(message, skip.reason);
  }
  Report all;
  // A rank that frees device memory waits for its sums, and is silent if one of them has broken.
  const auto check_sums = [&] { sum_->Done(); };
  for (std::string_view bytes :
       ranks_.Gather(std::move(message), Ranks::Patience::kLimited, check_sums)) {
    all.result.stats += Take<EpochStats>(bytes);
    all.result.overflows += Take<int64_t>(bytes);
    all.result.stop |= Take<bool>(bytes);
    all.outdated |= Take<bool>(bytes);
    while (!bytes.empty()) all.result.skips.push_back({TakeText(bytes), TakeText(bytes)});
  }
  return all;
}

// Ranks with other devices or thread counts may round a norm differently, so the leader's counts.
void SharedObjective::AgreeOnNorm(SharedResult& result) {
  if (result.overflows > 0 && !HasFiniteWeights(network_)) result.gradient_norm = NAN;
  std::string message;
  Append(message, result.gradient_norm);
  message = ranks_.Gather(std::move(message)).front();
  std::string_view bytes = message;
  result.gradient_norm = Take<double>(bytes);
}

void SharedObjective::AwaitSum() {
  ranks_.Await([&] { return sum_->Done(); });
}

SharedResult SharedObjective::Train(const Batch& share, const Batch* next, TimeSpent& time,
                                    const std::function<bool()>& should_stop) {
  unsent_layers_ = static_cast<int>(network_.specs().size());
  outdated_ = false;
  const BatchResult result = objective_.Run(Pass::kTraining, share, time, next);

  const Stopwatch watch;
  // Whatever became of its share, a rank sends each layer once, and so none waits in vain.
  if (overlaps_) {
    LayerFinished(0);
  } else if (sum_) {
    sum_->Start(0, network_.gradient().cols());
  }
  Report own{{}, outdated_};
  AddBatch(share, result, own.result);
  own.result.stop = should_stop();
  Report all = Combine(own);
  all.result.gradient_norm = result.gradient_norm;
  if (sum_) {
    AwaitSum();
    if (all.outdated) {
      sum_->Start(0, network_.gradient().cols());
      ranks_.Gather("");  // NCCL alone would not tell of a rank that has failed.
      AwaitSum();
    }
    waiting_ += watch.Elapsed();
    sum_->Collect();
    all.result.gradient_norm = std::sqrt(network_.backend().SumOfSquares(network_.gradient()));
  }
  AgreeOnNorm(all.result);
  time.update += watch.Elapsed();
  return all.result;
}

SharedResult SharedObjective::Validate(BatchQueue& queue,
                                       const std::function<bool()>& should_stop) {
  Report own;
  TimeSpent ignored;
  bool begun = false;
  while (const std::optional<Batch> batch = queue.Pop()) {
    own.result.stop = std::exchange(begun, true) && should_stop();
    if (own.result.stop) break;
    AddBatch(*batch, objective_.Run(Pass::kInference, *batch, ignored, queue.Peek()), own.result);
  }
  SharedResult all = Combine(own).result;
  AgreeOnNorm(all);
  return all;
}

double SharedObjective::TakeWaitingTime() { return std::exchange(waiting_, 0); }

}  // namespace hearken
