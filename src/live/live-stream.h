#pragma once
#include <deque>
#include <exception>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "audio/endpointer.h"
#include "audio/resample.h"
#include "live/shared-model.h"
#include "recognizer/decoding/search-setup.h"

namespace hearken {

struct LiveOptions {
  double endpoint_silence = Endpointer::kUsualSilence;

  void Register(Options& options);
  void Check() const;  // Throws UsageError.
};

// A final result has the next words that will never change. A partial one has all the words after
// those, and the next result of either kind replaces it.
struct LiveResult {
  Transcript transcript;
  bool is_final = false;
  bool is_endpoint = false;  // Otherwise final words are those of speech that had no pause.
};

// A Stream for audio as it comes, at any rate. What it is told waits in a queue for Advance, which
// works on many streams at once. Only one thread at a time may use a stream.
class LiveStream {
 public:
  // The model must outlive it.
  LiveStream(const AcousticModel& model, int sample_rate, const LiveOptions& options,
             std::shared_ptr<const SearchSetup> search);

  // Returns it, or throws UsageError.
  static int CheckRate(int rate);

  // One channel, with a full scale of 32768. Throws Error, and takes none, if a sample is not
  // finite.
  void Accept(std::span<const float> samples);
  // For the words that are not final once the audio so far has been heard.
  void SetSearch(std::shared_ptr<const SearchSetup> search);
  void EndUtterance();
  // There is no more audio.
  void Finish();

  // Whether the queue holds anything.
  bool has_work() const { return !queue_.empty(); }
  // Takes up to a second of audio from each queue, and scores it all in one batch. A stream that
  // fails says so in Next, and does not harm the others.
  static void Advance(std::span<LiveStream* const> streams, EncoderWorker& worker);
  // Until their queues are empty.
  static void CatchUp(std::span<LiveStream* const> streams, EncoderWorker& worker);

  // The oldest result that has not been taken. Throws what the stream failed with, after the last.
  std::optional<LiveResult> Next();

 private:
  enum class Mark { kEndUtterance, kFinish };
  using Command = std::variant<std::vector<float>, std::shared_ptr<const SearchSetup>, Mark>;

  void RequireOpen() const;
  template <typename Action>
  void Guard(const Action& action);
  void OpenSearch(const SearchSetup& setup);
  void RunCommands();
  void Feed(std::span<const float> samples, bool drains);
  void CollectFinals();
  void CollectPartial();
  void Publish(LiveResult result);

  int rate_;
  int model_rate_;
  std::shared_ptr<const SearchSetup> setup_;
  std::unique_ptr<SegmentSearch> search_;
  Stream stream_;
  std::deque<Command> queue_;
  bool is_finished_ = false;

  StreamResampler resampler_;
  std::vector<float> unfed_;  // Less than one of the resampler's blocks.
  bool is_rounded_ = true;
  int64_t fed_ = 0;        // Samples at the stream's rate,
  int64_t converted_ = 0;  // and at the model's.

  std::deque<LiveResult> results_;
  std::string shown_;  // The text of the last result, if that is partial.
  bool is_in_utterance_ = false;
  std::exception_ptr failure_;
};

}  // namespace hearken
