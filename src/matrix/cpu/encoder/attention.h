#pragma once
#include <memory>
#include <vector>

#include "matrix/cpu/workers.h"
#include "matrix/encoder-ops.h"

namespace hearken::cpu {

// Each head of each sequence is one thread's task, so that its scores never leave the cache.
class AttentionRunner {
 public:
  AttentionRunner(Precision precision, Workers& workers);
  ~AttentionRunner();

  void Run(const AttentionArgs& args);

 private:
  class Lane;

  Workers& workers_;
  std::vector<std::unique_ptr<Lane>> lanes_;
};

}  // namespace hearken::cpu
