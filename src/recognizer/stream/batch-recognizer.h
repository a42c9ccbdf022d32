#pragma once
#include <cmath>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/thread-pool.h"
#include "corpus/corpus-audio.h"
#include "matrix/open-backend.h"
#include "model/acoustic-model.h"
#include "model/encoder-runner.h"
#include "recognizer/decoding/segment-search.h"
#include "recognizer/stream/recognition-progress.h"

namespace hearken {

// What became of one recording.
struct Recognition {
  Transcript transcript;  // Without a search, only its duration.
  std::string failure;    // Empty if there is none.
  int file_rate = 0;
  bool cut_short = false;
};

// Offline recognition: a Stream for each recording, on several threads that share the model.
// Threads take recordings of their own where there are enough, and otherwise share the encoder's
// work. They take turns on a GPU, or under a cap on memory.
class BatchRecognizer {
 public:
  // What these point to must outlive the recognizer.
  struct Settings {
    BackendOptions device;  // Those that the backend was opened with.
    std::optional<PcmFormat> raw = {};
    const GraphDirectory* graph = nullptr;  // Null if no words are wanted.
    DecoderSettings decoder = {};           // The model gives the frame shift.
    const Hotwords* hotwords = nullptr;
    bool shows_progress = false;
  };

  // Each is given the recording's index, and may be empty. The first two run on the workers, and an
  // Error that they throw fails that recording.
  struct Handlers {
    std::function<void(size_t index, ScoreChunk chunk)> take_scores = {};
    // After the last of its scores, unless it has failed.
    std::function<void(size_t index, const Recognition& result, int worker)> finish = {};
    // On the calling thread, in order.
    std::function<void(size_t index, Recognition result)> deliver = {};
  };

  // Seconds, as a mean over the workers.
  struct Times {
    double audio_and_features = 0;
    double encoder = 0;
    double search = 0;  // With the handlers that run on the workers.
  };

  // `backend` is the one that the model was loaded on. `recordings` is how many there will be.
  BatchRecognizer(const AcousticModel& model, Backend& backend, const Settings& settings,
                  size_t recordings);
  ~BatchRecognizer();

  int workers() const { return pool_.size(); }
  void Run(std::span<const CorpusUtterance> recordings, const Handlers& handlers);
  // The same for samples at the model's rate.
  void Run(std::span<const std::span<const float>> recordings, const Handlers& handlers);
  Times times() const;

 private:
  class Worker;

  template <typename Recording>
  void RunAll(std::span<const Recording> recordings, const Handlers& handlers);

  Settings settings_;
  bool is_on_gpu_;
  std::optional<RecognitionProgress> progress_;
  ThreadPool pool_;
  std::vector<std::unique_ptr<Backend>> backends_;
  std::vector<std::unique_ptr<EncoderRunner>> runners_;  // One for each worker, or one for all.
  std::vector<std::unique_ptr<Worker>> workers_;
};

}  // namespace hearken
