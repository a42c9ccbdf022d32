#include "recognizer/segment-batcher.h"

#include <string>
#include <utility>

#include "base/stopwatch.h"

namespace hearken {

void SegmentBatcher::Submit(std::shared_ptr<Job> job) {
  constexpr size_t kBatchSegments = 16;
  const int frames = model_.encoder->OutputFrames(job->input.rows());
  if (frames <= 0) {
    job->is_done = true;
    return;
  }
  waiting_frames_ += frames;
  waiting_.push_back(std::move(job));
  // Lanes need several segments each to come out even, and bound their own memory.
  const bool is_full = runner_.lanes() > 1 ? waiting_.size() == kBatchSegments / 2 * runner_.lanes()
                                           : waiting_.size() == kBatchSegments ||
                                                 waiting_frames_ >= model_.encoder->batch_frames();
  if (is_full) Flush();
}

void SegmentBatcher::Flush() {
  const Stopwatch watch;
  waiting_frames_ = 0;
  Run(std::exchange(waiting_, {}));
  seconds_ += watch.Elapsed();
}

void SegmentBatcher::Run(std::span<const std::shared_ptr<Job>> jobs) {
  std::vector<ConstMatrixView> inputs;
  inputs.reserve(jobs.size());
  for (const std::shared_ptr<Job>& job : jobs) inputs.push_back(job->input);
  try {
    std::vector<Matrix> scores =
        runner_.Run(inputs, std::vector<std::string>(jobs.size(), "audio"));
    for (size_t i = 0; i < jobs.size(); ++i) jobs[i]->result.scores = std::move(scores[i]);
  } catch (const Error& error) {
    if (jobs.size() == 1) {
      jobs[0]->failure = error;
    } else {
      for (size_t i = 0; i < jobs.size(); ++i) Run(jobs.subspan(i, 1));
    }
  }
  for (const std::shared_ptr<Job>& job : jobs) {
    job->input = {};
    job->is_done = true;
  }
}

}  // namespace hearken
