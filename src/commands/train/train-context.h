#pragma once
#include <string>

#include "base/thread-pool.h"
#include "commands/train/train-options.h"

namespace hearken {

// What every stage of one run of hearken train works with.
struct TrainContext {
  const TrainCommandOptions& options;
  const Options& parsed;  // Says which options the user gave.
  std::string model_dir;  // As typed.
  std::string work;
  Backend& backend;
  ThreadPool& pool;
};

}  // namespace hearken
