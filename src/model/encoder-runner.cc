#include "model/encoder-runner.h"

#include <utility>

namespace hearken {

std::vector<Matrix> EncoderRunner::Run(Sequences inputs, std::span<const std::string> keys) {
  HEARKEN_CHECK(inputs.size() == keys.size());
  if (inputs.empty()) return {};
  const std::lock_guard lock(mutex_);
  return RunOrSplit(inputs, keys);
}

std::vector<Matrix> EncoderRunner::RunOrSplit(Sequences inputs, std::span<const std::string> keys) {
  int64_t frames = 0;
  for (const ConstMatrixView input : inputs) {
    HEARKEN_CHECK(input.cols() == encoder_.input_dim() && encoder_.OutputFrames(input.rows()) > 0);
    frames += input.rows();
  }
  while (budget_.Admit({.inference = encoder_.BatchBytes(inputs, workspace_.backend())}, frames,
                       keys)) {
    try {
      return encoder_.Forward(inputs, workspace_);
    } catch (const OutOfMemory&) {
      budget_.Recover();
    }
  }
  const size_t half = keys.size() / 2;
  std::vector<Matrix> results = RunOrSplit(inputs.first(half), keys.first(half));
  for (Matrix& scores : RunOrSplit(inputs.subspan(half), keys.subspan(half)))
    results.push_back(std::move(scores));
  return results;
}

}  // namespace hearken
