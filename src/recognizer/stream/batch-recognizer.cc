#include "recognizer/stream/batch-recognizer.h"

#include <algorithm>
#include <deque>
#include <utility>

#include "base/log.h"
#include "base/stopwatch.h"
#include "matrix/cpu/cpu-backend.h"
#include "recognizer/stream/stream.h"

namespace hearken {
namespace {

int CountThreads(const BackendOptions& device) {
  return device.num_threads > 0 ? device.num_threads : AvailableCores();
}

}  // namespace

class BatchRecognizer::Worker {
 public:
  Worker(const AcousticModel& model, EncoderRunner& runner, const Settings& settings,
         RecognitionProgress* progress, int number)
      : settings_(settings),
        progress_(progress),
        number_(number),
        batcher_(model, runner),
        reader_(settings.raw) {
    if (settings.graph != nullptr)
      search_.emplace(*settings.graph, settings.decoder, settings.hotwords);
  }

  // The recordings share the encoder's batches. `first` is the index of the first.
  template <typename Recording>
  void Run(std::span<const Recording> recordings, size_t first, const Handlers& handlers,
           std::span<Recognition> results) {
    const Stopwatch watch;
    const StreamOptions options{search_ ? &*search_ : nullptr, handlers.take_scores != nullptr};
    std::deque<Item> items;
    for (size_t i = 0; i < recordings.size(); ++i) {
      Item& item = items.emplace_back(Item{first + i, results[i], Stream(batcher_, options)});
      if (settings_.graph != nullptr)
        item.result.transcript.language = settings_.graph->settings().language;
      Guard(item, [&] { Read(recordings[i], items, handlers); });
    }
    batcher_.Flush();
    Poll(items, handlers);
    for (size_t i = 0; progress_ != nullptr && i < recordings.size(); ++i)
      progress_->Finish(first + i);
    busy_seconds_ += watch.Elapsed();
  }

  Times times() const {
    return {busy_seconds_ - batcher_.seconds() - search_seconds_, batcher_.seconds(),
            search_seconds_};
  }

 private:
  struct Item {
    size_t index;
    Recognition& result;
    Stream stream;
    bool is_over = false;
  };

  template <typename Action>
  static void Guard(Item& item, const Action& action) {
    try {
      action();
    } catch (const Error& error) {
      item.result = {{}, error.what()};
      item.is_over = true;
    }
  }

  // Into the last of the items.
  void Read(const CorpusUtterance& recording, std::deque<Item>& items, const Handlers& handlers) {
    Item& item = items.back();
    reader_.Open(recording, batcher_.model().sample_rate());
    for (std::vector<float> samples; !(samples = reader_.Next()).empty();) {
      item.stream.Accept(samples, reader_.is_rounded());
      Poll(items, handlers);
      if (progress_ != nullptr)
        progress_->Advance(item.index, item.stream.seconds(), reader_.expected_seconds());
      if (item.is_over) return;
    }
    item.stream.Finish();
    item.result.file_rate = reader_.file_rate();
    item.result.cut_short = reader_.cut_short();
  }

  static void Read(std::span<const float> samples, std::deque<Item>& items, const Handlers&) {
    items.back().stream.Accept(samples);
    items.back().stream.Finish();
  }

  void Poll(std::deque<Item>& items, const Handlers& handlers) {
    const Stopwatch watch;
    for (Item& item : items) {
      if (item.is_over) continue;
      Guard(item, [&] {
        Stream::Update update = item.stream.Poll();
        item.result.transcript.Extend(std::move(update.transcript));
        for (ScoreChunk& chunk : update.scores) handlers.take_scores(item.index, std::move(chunk));
        item.is_over = update.ended;
        if (update.ended && handlers.finish) handlers.finish(item.index, item.result, number_);
      });
    }
    search_seconds_ += watch.Elapsed();
  }

  const Settings& settings_;
  RecognitionProgress* progress_;  // May be null.
  int number_;
  SegmentBatcher batcher_;
  std::optional<SegmentSearch> search_;
  UtteranceReader reader_;
  double busy_seconds_ = 0;
  double search_seconds_ = 0;
};

BatchRecognizer::BatchRecognizer(const AcousticModel& model, Backend& backend,
                                 const Settings& settings, size_t recordings)
    : settings_(settings),
      is_on_gpu_(backend.is_gpu()),
      pool_(static_cast<int>(std::clamp<size_t>(recordings, 1, CountThreads(settings.device)))) {
  settings_.decoder.frame_shift = model.frame_shift();
  if (settings.shows_progress) progress_.emplace(recordings);
  const bool is_capped = !settings.device.max_memory.empty();
  const int threads_each = CountThreads(settings.device) / workers();
  if (workers() == 1 || backend.is_gpu() || is_capped) {
    runners_.push_back(
        std::make_unique<EncoderRunner>(*model.encoder, backend, is_capped ? 1 : threads_each));
  } else {
    for (int i = 0; i < workers(); ++i) {
      backends_.push_back(std::make_unique<CpuBackend>(threads_each, backend.precision()));
      runners_.push_back(
          std::make_unique<EncoderRunner>(*model.encoder, *backends_.back(), threads_each));
    }
  }
  for (int i = 0; i < workers(); ++i)
    workers_.push_back(std::make_unique<Worker>(model, *runners_[i % runners_.size()], settings_,
                                                progress_ ? &*progress_ : nullptr, i));
}

BatchRecognizer::~BatchRecognizer() = default;

template <typename Recording>
void BatchRecognizer::RunAll(std::span<const Recording> recordings, const Handlers& handlers) {
  const size_t groups_in_round = size_t{4} * workers();
  // Each runner gets several groups, which evens out their work. A GPU wants large batches from
  // all the workers.
  const size_t group_size =
      is_on_gpu_ ? std::clamp<size_t>(recordings.size() / workers(), 1, 64)
                 : std::clamp<size_t>(recordings.size() / (4 * runners_.size()), 1, 16);
  for (size_t done = 0; done < recordings.size();) {
    std::vector<Recognition> results(
        std::min(recordings.size() - done, groups_in_round * group_size));
    pool_.ParallelFor(static_cast<int>((results.size() + group_size - 1) / group_size),
                      [&](int group, int worker) {
                        const size_t first = group * group_size;
                        const size_t count = std::min(group_size, results.size() - first);
                        workers_[worker]->Run(recordings.subspan(done + first, count), done + first,
                                              handlers, std::span(results).subspan(first, count));
                      });
    runners_.front()->RequireDevice();
    for (Recognition& result : results) {
      if (handlers.deliver) handlers.deliver(done, std::move(result));
      ++done;
    }
  }
  if (progress_) ShowStatus("");
}

void BatchRecognizer::Run(std::span<const CorpusUtterance> recordings, const Handlers& handlers) {
  RunAll(recordings, handlers);
}

void BatchRecognizer::Run(std::span<const std::span<const float>> recordings,
                          const Handlers& handlers) {
  RunAll(recordings, handlers);
}

BatchRecognizer::Times BatchRecognizer::times() const {
  Times mean;
  for (const std::unique_ptr<Worker>& worker : workers_) {
    const Times own = worker->times();
    mean.audio_and_features += own.audio_and_features / workers();
    mean.encoder += own.encoder / workers();
    mean.search += own.search / workers();
  }
  return mean;
}

}  // namespace hearken
