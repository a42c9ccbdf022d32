#include "live/live-stream.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "audio/audio.h"

namespace hearken {

int LiveStream::CheckRate(int rate) {
  constexpr int kLowest = 4000;
  constexpr int kHighest = 384000;
  if (rate < kLowest || rate > kHighest)
    throw UsageError("the sample rate must be from {} to {} Hz, not {}", kLowest, kHighest, rate);
  return rate;
}

void LiveOptions::Register(Options& options) {
  options.Add("endpoint-silence", &endpoint_silence,
              "Seconds of silence that end an utterance and make its words final. A long utterance "
              "ends at a shorter pause.");
}

void LiveOptions::Check() const {
  if (!(endpoint_silence >= 0.1 && endpoint_silence <= 5))
    throw UsageError("--endpoint-silence must be from 0.1 to 5 seconds");
}

LiveStream::LiveStream(const AcousticModel& model, int sample_rate, const LiveOptions& options,
                       std::shared_ptr<const SearchSetup> search)
    : rate_(CheckRate(sample_rate)),
      model_rate_(model.sample_rate()),
      setup_(std::move(search)),
      search_(setup_->Open()),
      stream_(model, {.search = search_.get(), .endpoint_silence = options.endpoint_silence}),
      resampler_(rate_, model_rate_) {}

void LiveStream::RequireOpen() const {
  if (failure_) std::rethrow_exception(failure_);
  if (is_finished_) throw UsageError("the stream has been finished; open a new one");
}

void LiveStream::Accept(std::span<const float> samples) {
  RequireOpen();
  if (!AllFinite(samples)) throw Error("the audio holds NaN or infinity");
  while (!samples.empty()) {
    auto* last = queue_.empty() ? nullptr : std::get_if<std::vector<float>>(&queue_.back());
    if (last == nullptr || std::ssize(*last) == rate_)
      last = &std::get<std::vector<float>>(queue_.emplace_back());
    const auto part = samples.first(std::min(samples.size(), rate_ - last->size()));
    last->insert(last->end(), part.begin(), part.end());
    samples = samples.subspan(part.size());
  }
}

void LiveStream::SetSearch(std::shared_ptr<const SearchSetup> search) {
  RequireOpen();
  if (!queue_.empty() && std::holds_alternative<decltype(search)>(queue_.back())) queue_.pop_back();
  queue_.emplace_back(std::move(search));
}

void LiveStream::EndUtterance() {
  RequireOpen();
  queue_.emplace_back(Mark::kEndUtterance);
}

void LiveStream::Finish() {
  if (!std::exchange(is_finished_, true) && !failure_) queue_.emplace_back(Mark::kFinish);
}

// The resampler is fed in blocks of one size, so that its results do not depend on the caller's.
void LiveStream::Feed(std::span<const float> samples, bool drains) {
  const size_t block_size = rate_ / 100;
  unfed_.insert(unfed_.end(), samples.begin(), samples.end());
  std::vector<float> converted;
  const auto convert = [&](std::span<const float> block) {
    const std::vector<float> more = resampler_.Convert(block);
    converted.insert(converted.end(), more.begin(), more.end());
    fed_ += std::ssize(block);
    converted_ += std::ssize(more);
  };
  std::span<const float> rest = unfed_;
  while (rest.size() >= (drains ? 1 : block_size)) {
    const auto block = rest.first(std::min(block_size, rest.size()));
    if (is_rounded_ && !std::ranges::all_of(block, IsWhole)) {
      stream_.Accept(std::exchange(converted, {}), true);
      is_rounded_ = false;
    }
    convert(block);
    rest = rest.subspan(block.size());
  }
  unfed_.erase(unfed_.begin(), unfed_.end() - std::ssize(rest));
  if (drains && fed_ > 0) {
    convert({});
    resampler_ = StreamResampler(rate_, model_rate_);
    // Each new resampler rounds its length, and times must not drift.
    const int64_t missing =
        std::max(fed_ * model_rate_ / rate_ - converted_, -std::ssize(converted));
    converted.resize(std::ssize(converted) + missing, converted.empty() ? 0 : converted.back());
    converted_ += missing;
  }
  stream_.Accept(converted, is_rounded_);
}

void LiveStream::OpenSearch(const SearchSetup& setup) {
  search_ = setup.Open();
  stream_.SetSearch(*search_);
}

// A change of search waits until the scores before it have been searched.
void LiveStream::RunCommands() {
  for (bool is_first = true; !queue_.empty(); is_first = false) {
    if (!is_first && !std::holds_alternative<Mark>(queue_.front())) return;
    Command command = std::move(queue_.front());
    queue_.pop_front();
    if (const auto* samples = std::get_if<std::vector<float>>(&command)) {
      Feed(*samples, false);
    } else if (auto* setup = std::get_if<std::shared_ptr<const SearchSetup>>(&command)) {
      OpenSearch(**setup);
      setup_ = std::move(*setup);
    } else {
      Feed({}, true);
      std::get<Mark>(command) == Mark::kFinish ? stream_.Finish() : stream_.EndUtterance();
    }
  }
}

void LiveStream::Publish(LiveResult result) {
  if (!results_.empty() && !results_.back().is_final) results_.pop_back();
  shown_ = result.is_final ? "" : result.transcript.Text();
  is_in_utterance_ = !result.is_endpoint;
  result.transcript.language = setup_->graph().settings().language;
  results_.push_back(std::move(result));
}

void LiveStream::CollectFinals() {
  while (std::optional<Stream::Update> update = stream_.PollUtterance()) {
    // A final result with no words is of use only to end what earlier results began.
    const Transcript& found = update->transcript;
    if (!found.words.empty() || found.rejected || (update->is_endpoint && is_in_utterance_))
      Publish({std::move(update->transcript), true, update->is_endpoint});
    // Or else each stream would keep the memory of its hardest utterance.
    OpenSearch(*setup_);
  }
}

void LiveStream::CollectPartial() {
  std::optional<Transcript> partial = stream_.PollPartial();
  if (partial && partial->Text() != shown_) Publish({std::move(*partial)});
}

template <typename Action>
void LiveStream::Guard(const Action& action) {
  if (failure_) return;
  try {
    action();
  } catch (const std::exception&) {
    failure_ = std::current_exception();
    queue_.clear();
  }
}

void LiveStream::Advance(std::span<LiveStream* const> streams, EncoderWorker& worker) {
  constexpr double kLeastNews = 0.3;  // Seconds of audio that are worth a preview.
  std::vector<LiveStream*> current;
  for (LiveStream* live : streams) {
    live->stream_.MoveTo(worker.batcher());
    live->Guard([&] { live->RunCommands(); });
  }
  try {
    worker.batcher().Flush();
  } catch (const std::exception&) {
    for (LiveStream* live : streams) live->Guard([] { throw; });
  }
  for (LiveStream* live : streams) {
    live->Guard([&] { live->CollectFinals(); });
    // A stream that is behind would replace its partial result at once.
    if (!live->has_work()) current.push_back(live);
  }
  std::ranges::sort(current, std::greater(),
                    [](const LiveStream* live) { return live->stream_.unpreviewed_seconds(); });
  for (LiveStream* live : current) {
    live->Guard([&] {
      if (live->stream_.unpreviewed_seconds() >= kLeastNews) worker.PreviewIfFree(live->stream_);
      live->CollectPartial();
    });
  }
}

void LiveStream::CatchUp(std::span<LiveStream* const> streams, EncoderWorker& worker) {
  std::vector<LiveStream*> busy(streams.begin(), streams.end());
  while (true) {
    std::erase_if(busy, [](const LiveStream* live) { return !live->has_work(); });
    if (busy.empty()) return;
    Advance(busy, worker);
  }
}

std::optional<LiveResult> LiveStream::Next() {
  if (results_.empty()) {
    if (failure_) std::rethrow_exception(failure_);
    return std::nullopt;
  }
  LiveResult result = std::move(results_.front());
  results_.pop_front();
  return result;
}

}  // namespace hearken
