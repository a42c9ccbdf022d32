#include "model/memory-budget.h"

#include <algorithm>

#include "base/host-memory.h"
#include "base/log.h"

namespace hearken {

MemoryBudget::Bytes MemoryBudget::Bytes::Covering(const Bytes& other) const {
  return {std::max(training, other.training), std::max(inference, other.inference),
          std::max(loss, other.loss)};
}

bool MemoryBudget::Admit(const Bytes& need, int64_t frames, std::span<const std::string> keys) {
  // What was free at the start may be out of date, so look again before refusing an utterance.
  if (!free_ || (keys.size() == 1 && need.total() > *free_)) {
    Release();
    const bool first = !free_;
    free_ = backend_.SpareMemory();
    if (first) batch_limit_ = *free_;
  }
  const size_t limit = keys.size() == 1 ? *free_ : batch_limit_;
  last_ = {need.total(), keys.size(), frames, keys.front(), false};
  if (need.total() > limit) {
    if (keys.size() == 1) throw TooLong(limit);
    if (!std::exchange(announced_, true)) {
      LogInfo(
          "a batch of {} utterances needs {} but {} is free, so splitting such batches; the "
          "results change only by rounding",
          keys.size(), FormatBytes(need.total()), FormatBytes(limit));
    }
    return false;
  }
  if (held_.Covering(need).total() > limit) Release();
  last_.alone_in_memory = held_.total() == 0;
  held_ = held_.Covering(need);
  return true;
}

void MemoryBudget::Recover() {
  Release();
  if (last_.utterances > 1) {
    batch_limit_ = std::min(last_.bytes / 4 * 3, backend_.SpareMemory());
  } else if (last_.alone_in_memory) {
    const size_t free = backend_.SpareMemory();
    if (last_.bytes > free || std::exchange(has_retried_, true)) throw TooLong(free);
  }
}

void MemoryBudget::Release() {
  release_();
  held_ = {};
}

Error MemoryBudget::TooLong(size_t free) const {
  return Error(
      "utterance {} ({} frames) needs {} ({} bytes) by itself, but {} ({} bytes) is free on {}; "
      "give the job the missing memory (with --max-memory, or fewer jobs at once), cut the "
      "utterance into shorter segments, or use a smaller network or fewer threads",
      last_.key, last_.frames, FormatBytes(last_.bytes), last_.bytes, FormatBytes(free), free,
      backend_.Description());
}

}  // namespace hearken
