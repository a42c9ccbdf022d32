#pragma once
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "matrix/backend.h"

namespace hearken {

// Decides, before a batch runs, whether it fits in the device's memory, and learns from an
// allocation that fails all the same. Its user runs a batch that does not fit as two halves:
//
//   try {
//     if (budget.Admit(...)) Run(batch); else { the same for each half }
//   } catch (const OutOfMemory&) { budget.Recover(); start again }
class MemoryBudget {
 public:
  // What a batch needs. Buffers only grow, and each of these kinds grows by itself.
  struct Bytes {
    size_t training = 0;
    size_t inference = 0;
    size_t loss = 0;  // The scratch memory of whatever follows the network.

    size_t total() const { return training + inference + loss; }
    Bytes Covering(const Bytes& other) const;
  };

  // `release` frees all that batches hold.
  MemoryBudget(Backend& backend, std::function<void()> release)
      : backend_(backend), release_(std::move(release)) {}

  // For a batch with a key for each utterance. Throws, naming the key, if a batch of one does not
  // fit.
  bool Admit(const Bytes& need, int64_t frames, std::span<const std::string> keys);

  // Whether a batch would fit beside what is held now, so that its upload may start early.
  bool HasRoomFor(const Bytes& need) const { return held_.Covering(need).total() <= batch_limit_; }

  // After an allocation failed for the batch last admitted: frees what can be freed, and admits
  // less from now on. Throws if there is nothing left to try.
  void Recover();

 private:
  void Release();
  Error TooLong(size_t free) const;

  Backend& backend_;
  std::function<void()> release_;
  std::optional<size_t> free_;  // With no batch in memory; measured when the first one comes.
  size_t batch_limit_ = 0;      // For several utterances; lowered by each failure.
  Bytes held_;
  bool announced_ = false;
  bool has_retried_ = false;  // An utterance that failed by itself, though it seemed to fit.
  struct {
    size_t bytes = 0;
    size_t utterances = 0;
    int64_t frames = 0;
    std::string key;
    bool alone_in_memory = false;
  } last_;
};

}  // namespace hearken
