#pragma once
#include <functional>
#include <string>
#include <vector>

#include "base/tally.h"
#include "base/thread-pool.h"
#include "recognizer/decoding/posteriors.h"

namespace hearken {

// Reads, checks and normalises utterances on a pool's threads, a few at a time and in order.
class PosteriorBatches {
 public:
  PosteriorBatches(const std::vector<std::string>& names, const TokenList& tokens,
                   ThreadPool& pool);

  // The next usable utterances; none at the end. The others are named and counted.
  std::vector<Posteriors> Next();

  Tally& tally() { return tally_; }
  void Skip(const std::string& key, const std::string& reason);

  // Call it before closing the outputs. If nothing could be decoded, it throws the first cause.
  void RequireSome() const;

  // Call it last, once the rest is written: a run that skipped an utterance is never a success.
  void RequireAll() const;

 private:
  void CheckBlank(const Posteriors& utterance);

  PosteriorReader reader_;
  const TokenList& tokens_;
  ThreadPool& pool_;
  Tally tally_;
  std::string first_failure_;
  bool blank_checked_ = false;
};

}  // namespace hearken
