#pragma once
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/stopwatch.h"
#include "recognizer/models/model-directory.h"
#include "recognizer/stream/stream.h"

namespace hearken {

// A model that any number of threads run, each through an EncoderWorker.
class SharedModel : public ModelDirectory {
 public:
  SharedModel(const std::string& name, const BackendOptions& device, const AdapterChoice& adapter);

  // Workers take turns on a GPU, or under a cap on memory. Otherwise null.
  EncoderRunner* shared_runner() const { return runner_.get(); }

 private:
  std::unique_ptr<EncoderRunner> runner_;
};

// Gives a recording's next samples, at the model's rate; none at the end.
using SampleSource = std::function<std::vector<float>(bool& were_rounded)>;

// One thread's memory for running a model, which must outlive it.
class EncoderWorker {
 public:
  // No threads mean one for each core.
  EncoderWorker(const SharedModel& model, int threads);

  SegmentBatcher& batcher() { return batcher_; }

  // A whole recording. With no search, the result has only the duration.
  Transcript Transcribe(const SampleSource& source, SegmentSearch* search,
                        const std::function<void(const ScoreChunk&)>& take_scores = {});

  // Runs a stream's preview, unless previews have lately taken half of the worker's time.
  void PreviewIfFree(Stream& stream);

 private:
  static constexpr double kMostCredit = 0.25;

  std::unique_ptr<Backend> backend_;
  std::unique_ptr<EncoderRunner> runner_;
  SegmentBatcher batcher_;
  Stopwatch age_;
  double credited_at_ = 0;
  double credit_ = kMostCredit;  // Seconds.
};

}  // namespace hearken
