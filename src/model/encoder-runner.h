#pragma once
#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/thread-pool.h"
#include "model/encoder.h"
#include "model/memory-budget.h"

namespace hearken {

// Runs an encoder on one backend, and splits the batches that do not fit the device's memory.
// Threads that share it take turns. The encoder and the backend must outlive it.
class EncoderRunner {
 public:
  // A CPU's threads are faster with inputs of their own than when they share each op. With that
  // many `lanes`, they take their own where that changes no result and the batch divides evenly.
  EncoderRunner(const Encoder& encoder, Backend& backend, int lanes = 1);
  ~EncoderRunner();
  EncoderRunner(const EncoderRunner&) = delete;
  EncoderRunner& operator=(const EncoderRunner&) = delete;

  // The results are in the order given. The keys are for messages.
  std::vector<Matrix> Run(Sequences inputs, std::span<const std::string> keys);

  // The same for a streaming encoder's next chunks. After an error, any state may have moved on.
  std::vector<Matrix> Advance(std::span<const EncoderStep> steps);

  // Whether so many segments, or chunks, with that many output frames in all are worth running.
  bool IsFull(size_t segments, int64_t frames) const;
  int batch_frames() const;

  // After some faults a GPU fails every call until the process ends. This then throws the first.
  // It waits for no batch.
  void RequireDevice() const;

 private:
  struct Lane;

  int lanes() const { return pool_.size(); }
  void NoteIfLost(const Error& error);
  // Nothing if the inputs do not divide evenly.
  std::optional<std::vector<Matrix>> RunOnLanes(Sequences inputs,
                                                std::span<const std::string> keys);
  // Into those places of `results`, in batches of about batch_frames().
  void RunSome(Sequences inputs, std::span<const std::string> keys, std::span<const size_t> places,
               std::span<Matrix> results);
  // `steps` is empty, or has one for each input.
  std::vector<Matrix> RunOrSplit(Sequences inputs, std::span<const std::string> keys,
                                 std::span<const EncoderStep> steps = {});

  std::mutex mutex_;
  std::optional<Error> loss_;
  std::atomic<bool> is_lost_ = false;  // Once that is set.
  const Encoder& encoder_;
  ThreadPool pool_;
  std::vector<std::unique_ptr<Lane>> lanes_;
  Workspace workspace_;
  MemoryBudget budget_{workspace_.backend(), [this] { workspace_.Release(); }};
};

}  // namespace hearken
