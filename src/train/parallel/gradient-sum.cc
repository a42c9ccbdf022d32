#include "train/parallel/gradient-sum.h"

#include <algorithm>
#include <chrono>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <thread>
#include <vector>

#include "base/host-memory.h"
#include "base/log.h"
#include "base/stopwatch.h"

namespace hearken {
namespace {

class HostSum final : public RankSum {
 public:
  HostSum(Ranks& ranks, Backend& backend, DeviceView row)
      : ranks_(ranks),
        backend_(backend),
        row_(row),
        copy_(std::make_shared<std::vector<float>>(row.size())) {}

  void Start(int first, int count) override {
    const std::span<float> part = std::span(*copy_).subspan(first, count);
    backend_.Download(row_.Cols(first, count), {part.data(), 1, count});
    ranks_.StartSum(copy_, part);
  }

  bool Done() override { return ranks_.Idle(); }

  void Collect() override { backend_.Upload({copy_->data(), 1, row_.cols()}, row_); }

 private:
  Ranks& ranks_;
  Backend& backend_;
  DeviceView row_;
  std::shared_ptr<std::vector<float>> copy_;
};

// Calls `is_done` until it holds on every rank. If it throws on any, says why and returns false.
bool FinishesOnAll(Ranks& ranks, const std::function<bool()>& is_done) {
  const std::string waiting = "?";
  while (true) {
    std::string own;
    try {
      if (!is_done()) own = waiting;
    } catch (const Error& error) {
      own = error.what();
    }
    const std::vector<std::string> states = ranks.Gather(own);
    const auto fault = std::ranges::find_if(
        states, [&](const std::string& state) { return !state.empty() && state != waiting; });
    if (fault != states.end()) {
      LogWarning("not using NCCL; rank {}: {}", fault - states.begin(), *fault);
      return false;
    }
    if (std::ranges::count(states, waiting) == 0) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

std::unique_ptr<RankSum> TryNccl(Ranks& ranks, Backend& backend, DeviceView row) {
  auto* device = ranks.options().use_nccl ? dynamic_cast<NcclDevice*>(&backend) : nullptr;
  const bool all_can = std::ranges::count(ranks.Gather(device != nullptr ? "yes" : ""), "") == 0;
  if (device == nullptr || !all_can) return nullptr;
  std::string id;
  const auto load = [&] {
    device->LoadNccl();
    if (ranks.leads()) id = device->NewNcclId();
    return true;
  };
  if (!FinishesOnAll(ranks, load)) return nullptr;
  id = ranks.Gather(id).front();
  std::unique_ptr<RankSum> sum;
  constexpr double kMostSeconds = 120;
  const double limit = std::min(kMostSeconds, ranks.options().rank_timeout);
  const Stopwatch watch;
  // NCCL makes its connections for the first sum, so that is a trial, which nobody collects.
  const auto connect = [&] {
    if (!sum) {
      sum = device->JoinNccl(id, ranks.rank(), ranks.size(), row);
      sum->Start(0, row.cols());
    }
    if (sum->Done()) return true;
    if (watch.Elapsed() < limit) return false;
    throw Error("NCCL did not connect the GPUs in {:g} s; NCCL_DEBUG=WARN tells more", limit);
  };
  return FinishesOnAll(ranks, connect) ? std::move(sum) : nullptr;
}

}  // namespace

std::unique_ptr<RankSum> ConnectRanks(Ranks& ranks, Backend& backend, DeviceView row) {
  std::unique_ptr<RankSum> sum = TryNccl(ranks, backend, row);
  std::map<std::string, int> devices;
  for (const std::string& device : ranks.Gather(backend.Description())) ++devices[device];
  std::string list;
  for (const auto& [device, count] : devices) list += fmt::format("; {} on {}", count, device);
  LogInfo("{} ranks sum {} of gradients with {} after each batch{}", ranks.size(),
          FormatBytes(row.size() * sizeof(float)), sum ? "NCCL" : "MPI", list);
  if (sum) return sum;
  return std::make_unique<HostSum>(ranks, backend, row);
}

bool ShouldOverlapSums(Ranks& ranks, const Backend& backend) {
  const bool has_gpu = std::ranges::count(ranks.Gather(backend.is_gpu() ? "gpu" : ""), "gpu") > 0;
  return std::ssize(ranks.LocalRanks()) < ranks.size() || has_gpu;
}

}  // namespace hearken
