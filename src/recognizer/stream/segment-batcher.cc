#include "recognizer/stream/segment-batcher.h"

#include <algorithm>
#include <string>
#include <utility>

#include "base/stopwatch.h"

namespace hearken {

void SegmentBatcher::Submit(std::shared_ptr<Job> job) {
  const int frames = model_.encoder->OutputFrames(job->input.rows());
  if (frames <= 0) {
    job->is_done = true;
    return;
  }
  if (job->state && std::ranges::count(waiting_, job->state, &Job::state) > 0) Flush();
  waiting_frames_ += frames;
  const bool is_segment = !job->state;
  waiting_.push_back(std::move(job));
  if (is_segment ? runner_.IsFull(waiting_.size(), waiting_frames_)
                 : waiting_frames_ >= runner_.batch_frames())
    Flush();
}

void SegmentBatcher::Flush() {
  const Stopwatch watch;
  waiting_frames_ = 0;
  std::vector<std::shared_ptr<Job>> segments;
  std::vector<std::shared_ptr<Job>> chunks;
  for (std::shared_ptr<Job>& job : std::exchange(waiting_, {}))
    (job->state ? chunks : segments).push_back(std::move(job));
  Run(segments);
  Run(chunks);
  seconds_ += watch.Elapsed();
}

std::vector<Matrix> SegmentBatcher::RunSegments(Jobs jobs) {
  std::vector<ConstMatrixView> inputs;
  inputs.reserve(jobs.size());
  for (const std::shared_ptr<Job>& job : jobs) inputs.push_back(job->input);
  return runner_.Run(inputs, std::vector<std::string>(jobs.size(), "audio"));
}

// On copies of the states, as a batch that fails is tried again job by job.
std::vector<Matrix> SegmentBatcher::RunChunks(Jobs jobs) {
  std::vector<EncoderState> states(jobs.size());
  std::vector<EncoderStep> steps;
  for (size_t i = 0; i < jobs.size(); ++i) {
    states[i] = *jobs[i]->state;
    steps.push_back({jobs[i]->input, jobs[i]->frames, &states[i]});
  }
  std::vector<Matrix> scores = runner_.Advance(steps);
  for (size_t i = 0; i < jobs.size(); ++i) *jobs[i]->state = std::move(states[i]);
  return scores;
}

void SegmentBatcher::Run(Jobs jobs) {
  if (jobs.empty()) return;
  try {
    std::vector<Matrix> scores = jobs[0]->state ? RunChunks(jobs) : RunSegments(jobs);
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
