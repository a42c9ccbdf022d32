#pragma once
#include <cstdint>

#include "model/lstm/network.h"
#include "train/eesen/job-group.h"
#include "train/epoch-stats.h"

namespace hearken {

// Keeps the networks of several jobs together by averaging their weights, in rounds. A round
// waits for every job, and takes the mean over those that have trained since the round before.
class JobAverager {
 public:
  // A job asks for a round whenever its utterances pass a multiple of `period`. A job that only
  // validates never does, and sends no weights.
  JobAverager(JobGroup& jobs, Network& network, Pass pass, int period)
      : jobs_(jobs), network_(network), pass_(pass), period_(period) {}

  // `own` is this job's total so far.
  void AfterBatch(const EpochStats& own);

  // Takes part in rounds until every job has run out of data. The leader's network then holds the
  // last mean. Returns the utterances, labels and errors of all the jobs.
  EpochStats Finish(const EpochStats& own);

 private:
  struct Report;
  Report Round(const EpochStats& own, bool finished);

  JobGroup& jobs_;
  Network& network_;
  Pass pass_;
  int period_;
  int64_t averaged_at_ = 0;  // This job's utterances at the last round.
};

}  // namespace hearken
