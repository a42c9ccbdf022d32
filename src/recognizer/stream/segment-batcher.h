#pragma once
#include <memory>
#include <optional>
#include <vector>

#include "model/acoustic-model.h"
#include "model/encoder-runner.h"
#include "model/priors.h"
#include "recognizer/stream/score-chunk.h"

namespace hearken {

// Gathers the segments of one thread's streams into batches for the encoder. The model, and the
// runner of its encoder, must outlive it.
class SegmentBatcher {
 public:
  // A segment on its way through the encoder, or the next chunks of one.
  struct Job {
    Matrix input;
    ScoreChunk result;
    std::shared_ptr<EncoderState> state = {};  // For chunks, and then how many frames to score.
    int frames = 0;
    bool is_done = false;
    std::optional<Error> failure = {};
  };

  SegmentBatcher(const AcousticModel& model, EncoderRunner& runner)
      : model_(model), priors_(model.label_counts, model.prior_scale), runner_(runner) {}

  const AcousticModel& model() const { return model_; }
  const Priors& priors() const { return priors_; }

  // Runs the batch if that fills it.
  void Submit(std::shared_ptr<Job> job);
  // Runs whatever is waiting. A segment that cannot be run fails alone.
  void Flush();

  // Spent in the encoder so far.
  double seconds() const { return seconds_; }

 private:
  using Jobs = std::span<const std::shared_ptr<Job>>;

  // They are all segments or all chunks.
  void Run(Jobs jobs);
  std::vector<Matrix> RunSegments(Jobs jobs);
  std::vector<Matrix> RunChunks(Jobs jobs);

  const AcousticModel& model_;
  Priors priors_;
  EncoderRunner& runner_;
  std::vector<std::shared_ptr<Job>> waiting_;
  int64_t waiting_frames_ = 0;
  double seconds_ = 0;
};

}  // namespace hearken
