#include "train/batch-feed.h"

#include <algorithm>
#include <limits>
#include <numeric>

#include "train/parallel/shared-objective.h"

namespace hearken {
namespace {

int64_t ChooseMaxFrames(const TrainerOptions& options, bool feeds_gpu) {
  if (options.max_frames > 0) return options.max_frames;
  // Each part repeats the time loop, which takes a GPU as long for few utterances as for many.
  return feeds_gpu ? std::numeric_limits<int64_t>::max() : TrainerOptions::kMaxFramesOnCpu;
}

}  // namespace

// A GPU's own thread needs a core. Each of the others holds a batch, and an index of any features.
int ChooseDataThreads(const TrainerOptions& options, const Backend& backend, int threads) {
  if (threads == 0) threads = AvailableCores();
  if (!backend.is_gpu()) return options.uses_audio() ? threads : 1;
  return std::clamp(threads - 1, 1, options.uses_audio() ? 64 : 8);
}

// On a CPU, preparing audio beside the network would hold up one of its threads, and so all. There
// the threads share each batch, between the network's steps.
BatchFeed::BatchFeed(const TrainingSetup& setup, Pass pass, bool feeds_gpu, int rank, int ranks)
    : setup_(setup),
      pass_(pass),
      corpus_(pass == Pass::kTraining ? setup.train : setup.valid),
      rank_(rank),
      ranks_(ranks),
      batch_size_(pass == Pass::kTraining ? setup.options.batch_size : 24 * ranks),
      max_frames_(ChooseMaxFrames(setup.options, feeds_gpu)),
      works_ahead_(feeds_gpu || !setup.options.uses_audio()),
      makers_(works_ahead_ ? std::max(setup.options.data_threads, 1) : 1) {
  for (Maker& maker : makers_)
    maker.source = setup.MakeSource(pass, works_ahead_ ? 1 : setup.options.data_threads);
}

int64_t BatchFeed::batches_in_epoch() const { return (corpus_.size() - 1) / batch_size_ + 1; }

Batch BatchFeed::Make(int64_t number, Maker& maker) const {
  const int64_t epoch = number / batches_in_epoch();
  const uint64_t seed = pass_ == Pass::kTraining ? DeriveSeed(setup_.options.seed, epoch) : 0;
  if (std::exchange(maker.epoch, epoch) != epoch) {
    maker.order.resize(corpus_.size());
    std::iota(maker.order.begin(), maker.order.end(), 0);
    if (pass_ == Pass::kTraining) maker.order = corpus_.ShuffledOrder(seed);
  }
  const auto rest =
      std::span<const int>(maker.order).subspan(number % batches_in_epoch() * batch_size_);
  const auto weight = [&](int utterance) {
    return static_cast<int64_t>(maker.source->ExpectedLength(utterance, seed)) + 1;
  };
  return maker.source->MakeBatch(
      ShareOf(rest.first(std::min<size_t>(rest.size(), batch_size_)), rank_, ranks_, weight), seed,
      max_frames_);
}

std::unique_ptr<BatchQueue> BatchFeed::Start(int64_t first, int64_t end) {
  return std::make_unique<BatchQueue>(
      [=, this](int64_t number, int thread) -> std::optional<Batch> {
        if (first + number >= end) return std::nullopt;
        return Make(first + number, makers_[thread]);
      },
      works_ahead_ ? static_cast<int>(makers_.size()) : 0);
}

}  // namespace hearken
