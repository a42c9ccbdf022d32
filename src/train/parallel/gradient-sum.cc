#include "train/parallel/gradient-sum.h"

#include <algorithm>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "base/host-memory.h"
#include "base/log.h"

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

// Whether `action` works on every rank. If not, says why.
bool WorksOnAll(Ranks& ranks, const std::function<void()>& action) {
  std::string fault;
  try {
    action();
  } catch (const Error& error) {
    fault = error.what();
  }
  const std::vector<std::string> faults = ranks.Gather(fault);
  const auto first = std::ranges::find_if_not(faults, &std::string::empty);
  if (first == faults.end()) return true;
  LogWarning("not using NCCL; rank {}: {}", first - faults.begin(), *first);
  return false;
}

std::unique_ptr<RankSum> TryNccl(Ranks& ranks, Backend& backend, DeviceView row) {
  auto* device = ranks.options().use_nccl ? dynamic_cast<NcclDevice*>(&backend) : nullptr;
  const bool all_can = std::ranges::count(ranks.Gather(device != nullptr ? "yes" : ""), "") == 0;
  if (device == nullptr || !all_can) return nullptr;
  std::string id;
  const auto load = [&] {
    device->LoadNccl();
    if (ranks.leads()) id = device->NewNcclId();
  };
  if (!WorksOnAll(ranks, load)) return nullptr;
  id = ranks.Gather(id).front();
  std::unique_ptr<RankSum> sum;
  const auto join = [&] { sum = device->JoinNccl(id, ranks.rank(), ranks.size(), row); };
  return WorksOnAll(ranks, join) ? std::move(sum) : nullptr;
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

}  // namespace hearken
