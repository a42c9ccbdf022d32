#pragma once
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

  int lanes() const { return pool_.size(); }

 private:
  struct Lane;

  // Nothing if the inputs do not divide evenly.
  std::optional<std::vector<Matrix>> RunOnLanes(Sequences inputs,
                                                std::span<const std::string> keys);
  // Into those places of `results`, in batches of about the encoder's own size.
  void RunSome(Sequences inputs, std::span<const std::string> keys, std::span<const size_t> places,
               std::span<Matrix> results);
  // `steps` is empty, or has one for each input.
  std::vector<Matrix> RunOrSplit(Sequences inputs, std::span<const std::string> keys,
                                 std::span<const EncoderStep> steps = {});

  std::mutex mutex_;
  const Encoder& encoder_;
  ThreadPool pool_;
  std::vector<std::unique_ptr<Lane>> lanes_;
  Workspace workspace_;
  MemoryBudget budget_{workspace_.backend(), [this] { workspace_.Release(); }};
};

}  // namespace hearken
