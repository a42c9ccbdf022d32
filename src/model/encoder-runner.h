#pragma once
#include <mutex>
#include <string>
#include <vector>

#include "model/encoder.h"
#include "model/memory-budget.h"

namespace hearken {

// Runs an encoder on one backend, and splits the batches that do not fit the device's memory.
// Threads that share it take turns. The encoder and the backend must outlive it.
class EncoderRunner {
 public:
  EncoderRunner(const Encoder& encoder, Backend& backend)
      : encoder_(encoder), workspace_(backend) {}
  EncoderRunner(const EncoderRunner&) = delete;
  EncoderRunner& operator=(const EncoderRunner&) = delete;

  // The results are in the order given. The keys are for messages.
  std::vector<Matrix> Run(Sequences inputs, std::span<const std::string> keys);

 private:
  std::vector<Matrix> RunOrSplit(Sequences inputs, std::span<const std::string> keys);

  std::mutex mutex_;
  const Encoder& encoder_;
  Workspace workspace_;
  MemoryBudget budget_{workspace_.backend(), [this] { workspace_.Release(); }};
};

}  // namespace hearken
