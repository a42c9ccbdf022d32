#include "model/memory-budget.h"

#include <algorithm>

#include "base/host-memory.h"
#include "base/log.h"

namespace hearken {

MemoryBudget::Bytes MemoryBudget::Bytes::Covering(const Bytes& other) const {
  return {std::max(training, other.training), std::max(inference, other.inference),
          std::max(loss, other.loss)};
}

MemoryBudget::Bytes MemoryBudget::Need(Pass pass, const BatchLayout& batch,
                                       size_t loss_bytes) const {
  Bytes need{.loss = loss_bytes};
  (pass == Pass::kTraining ? need.training : need.inference) = network_.BatchBytes(pass, batch);
  return need;
}

bool MemoryBudget::Admit(Pass pass, const BatchLayout& batch, std::span<const std::string> keys,
                         size_t loss_bytes) {
  const Bytes need = Need(pass, batch, loss_bytes);
  // What was free at the start may be out of date, so look again before refusing an utterance.
  if (!free_ || (batch.size() == 1 && need.total() > *free_)) {
    Release();
    const bool first = !free_;
    free_ = network_.backend().SpareMemory();
    if (first) batch_limit_ = *free_;
  }
  const size_t limit = batch.size() == 1 ? *free_ : batch_limit_;
  last_ = {need.total(), batch.size(), batch.rows(), keys.front(), false};
  if (need.total() > limit) {
    if (batch.size() == 1) throw TooLong(limit);
    if (!std::exchange(announced_, true)) {
      LogInfo(
          "a batch of {} utterances needs {} but {} is free, so splitting such batches; the "
          "results change only by rounding",
          batch.size(), FormatBytes(need.total()), FormatBytes(limit));
    }
    return false;
  }
  if (held_.Covering(need).total() > limit) Release();
  last_.alone_in_memory = held_.total() == 0;
  held_ = held_.Covering(need);
  return true;
}

bool MemoryBudget::HasRoomFor(Pass pass, const BatchLayout& batch) const {
  return held_.Covering(Need(pass, batch, 0)).total() <= batch_limit_;
}

void MemoryBudget::Recover() {
  Release();
  if (last_.utterances > 1) {
    batch_limit_ = std::min(last_.bytes / 4 * 3, network_.backend().SpareMemory());
  } else if (last_.alone_in_memory) {
    throw TooLong(network_.backend().SpareMemory());
  }
}

void MemoryBudget::Release() {
  network_.ReleaseBatchMemory();
  held_ = {};
}

Error MemoryBudget::TooLong(size_t free) const {
  return Error(
      "utterance {} ({} frames) needs {} ({} bytes) by itself, but {} ({} bytes) is free on {}; "
      "cut it into shorter segments, use a smaller network, or give the job more memory "
      "(--max-memory, or fewer jobs at once)",
      last_.key, last_.frames, FormatBytes(last_.bytes), last_.bytes, FormatBytes(free), free,
      network_.backend().Description());
}

}  // namespace hearken
