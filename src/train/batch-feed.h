#pragma once
#include <memory>
#include <vector>

#include "train/batch-queue.h"
#include "train/example-source.h"
#include "train/training-setup.h"

namespace hearken {

// What --data-threads=0 stands for, in a job of so many threads; 0 of those for every core.
int ChooseDataThreads(const TrainerOptions& options, const Backend& backend, int threads);

// One rank's share of the batches of training or of validation. The setup must outlive it, and it
// must outlive its queues, of which there is one at a time.
class BatchFeed {
 public:
  BatchFeed(const TrainingSetup& setup, Pass pass, bool feeds_gpu, int rank = 0, int ranks = 1);

  int64_t batches_in_epoch() const;
  // The batches from `first` up to `end`, counting through the epochs.
  std::unique_ptr<BatchQueue> Start(int64_t first, int64_t end);

 private:
  struct Maker {
    std::unique_ptr<ExampleSource> source = {};
    int64_t epoch = -1;
    std::vector<int> order = {};  // Of that epoch's utterances.
  };

  Batch Make(int64_t number, Maker& maker) const;

  const TrainingSetup& setup_;
  Pass pass_;
  const Corpus& corpus_;
  int rank_;
  int ranks_;
  int batch_size_;
  int64_t max_frames_;
  bool works_ahead_;
  std::vector<Maker> makers_;  // One for each thread.
};

}  // namespace hearken
