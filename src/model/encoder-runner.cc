#include "model/encoder-runner.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/load-balance.h"
#include "matrix/cpu/cpu-backend.h"

namespace hearken {
namespace {

std::vector<size_t> LongestFirst(Sequences inputs) {
  std::vector<size_t> order(inputs.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](size_t i) { return inputs[i].rows(); });
  return order;
}

}  // namespace

struct EncoderRunner::Lane {
  Lane(const Encoder& encoder, Precision precision)
      : backend(1, precision), runner(encoder, backend) {}
  CpuBackend backend;
  EncoderRunner runner;
};

EncoderRunner::EncoderRunner(const Encoder& encoder, Backend& backend, int lanes)
    : encoder_(encoder),
      // Each lane has a backend of its own, which a cap on this one would not cover.
      pool_(encoder.is_batch_invariant() && !backend.is_gpu() && !backend.has_memory_limit() ? lanes
                                                                                             : 1),
      workspace_(backend) {
  for (int i = 0; pool_.size() > 1 && i < pool_.size(); ++i)
    lanes_.push_back(std::make_unique<Lane>(encoder, backend.precision()));
}

EncoderRunner::~EncoderRunner() = default;

int EncoderRunner::batch_frames() const {
  constexpr int kLeastOnGpu = 8000;
  const int own = encoder_.batch_frames();
  return workspace_.backend().is_gpu() ? std::max(4 * own, kLeastOnGpu) : own;
}

bool EncoderRunner::IsFull(size_t segments, int64_t frames) const {
  constexpr size_t kBatchSegments = 16;
  // Two batches' worth, to be sorted by length.
  if (workspace_.backend().is_gpu()) return frames >= int64_t{2} * batch_frames();
  // Lanes need several segments each to come out even, and bound their own memory.
  if (lanes() > 1) return segments >= kBatchSegments / 2 * lanes();
  return segments >= kBatchSegments || frames >= batch_frames();
}

void EncoderRunner::RequireDevice() const {
  if (is_lost_ && loss_) throw Error(*loss_);
}

void EncoderRunner::NoteIfLost(const Error& error) {
  try {
    workspace_.backend().Synchronize();
  } catch (const Error&) {
    loss_ = error;
    is_lost_ = true;
  }
}

std::vector<Matrix> EncoderRunner::Run(Sequences inputs, std::span<const std::string> keys) {
  HEARKEN_CHECK(inputs.size() == keys.size());
  if (inputs.empty()) return {};
  const std::lock_guard lock(mutex_);
  if (!workspace_.backend().is_gpu()) {
    if (lanes_.empty()) return RunOrSplit(inputs, keys);
    if (auto results = RunOnLanes(inputs, keys)) return std::move(*results);
  }
  std::vector<Matrix> results(inputs.size());
  RunSome(inputs, keys, LongestFirst(inputs), results);
  return results;
}

std::optional<std::vector<Matrix>> EncoderRunner::RunOnLanes(Sequences inputs,
                                                             std::span<const std::string> keys) {
  constexpr double kLeastEvenness = 0.75;
  const std::vector<size_t> order = LongestFirst(inputs);
  std::vector<int64_t> frames;
  frames.reserve(order.size());
  for (const size_t i : order) frames.push_back(inputs[i].rows());
  std::vector<Share> shares = BalanceLoad(frames, lanes());
  if (std::accumulate(frames.begin(), frames.end(), 0.0) <
      kLeastEvenness * lanes() *
          static_cast<double>(std::ranges::max_element(shares, {}, &Share::load)->load))
    return std::nullopt;
  std::vector<Matrix> results(inputs.size());
  pool_.ParallelFor(lanes(), [&](int lane, int) {
    for (size_t& item : shares[lane].items) item = order[item];
    lanes_[lane]->runner.RunSome(inputs, keys, shares[lane].items, results);
  });
  return results;
}

void EncoderRunner::RunSome(Sequences inputs, std::span<const std::string> keys,
                            std::span<const size_t> places, std::span<Matrix> results) {
  while (!places.empty()) {
    std::vector<ConstMatrixView> batch;
    std::vector<std::string> names;
    for (int frames = 0; batch.size() < places.size() && frames < batch_frames();) {
      names.push_back(keys[places[batch.size()]]);
      batch.push_back(inputs[places[batch.size()]]);
      frames += encoder_.OutputFrames(batch.back().rows());
    }
    for (Matrix& result : RunOrSplit(batch, names)) {
      results[places.front()] = std::move(result);
      places = places.subspan(1);
    }
  }
}

std::vector<Matrix> EncoderRunner::Advance(std::span<const EncoderStep> steps) {
  if (steps.empty()) return {};
  std::vector<ConstMatrixView> inputs;
  inputs.reserve(steps.size());
  for (const EncoderStep& step : steps) inputs.push_back(step.input);
  const std::lock_guard lock(mutex_);
  return RunOrSplit(inputs, std::vector<std::string>(steps.size(), "audio"), steps);
}

std::vector<Matrix> EncoderRunner::RunOrSplit(Sequences inputs, std::span<const std::string> keys,
                                              std::span<const EncoderStep> steps) {
  RequireDevice();
  int64_t frames = 0;
  for (const ConstMatrixView input : inputs) {
    HEARKEN_CHECK(input.cols() == encoder_.input_dim() && encoder_.OutputFrames(input.rows()) > 0);
    frames += input.rows();
  }
  while (budget_.Admit({.inference = encoder_.BatchBytes(inputs, workspace_.backend())}, frames,
                       keys)) {
    try {
      return steps.empty() ? encoder_.Forward(inputs, workspace_)
                           : encoder_.Advance(steps, workspace_);
    } catch (const OutOfMemory&) {
      budget_.Recover();
    } catch (const Error& error) {
      NoteIfLost(error);
      throw;
    }
  }
  const size_t half = keys.size() / 2;
  std::vector<Matrix> results =
      RunOrSplit(inputs.first(half), keys.first(half), steps.first(steps.size() / 2));
  for (Matrix& scores :
       RunOrSplit(inputs.subspan(half), keys.subspan(half), steps.subspan(steps.size() / 2)))
    results.push_back(std::move(scores));
  return results;
}

}  // namespace hearken
