#include "live/shared-model.h"

#include <algorithm>
#include <utility>

#include "matrix/cpu/cpu-backend.h"

namespace hearken {

SharedModel::SharedModel(const std::string& name, const BackendOptions& device,
                         const AdapterChoice& adapter)
    : ModelDirectory(name, device, adapter) {
  if (backend().is_gpu() || !device.max_memory.empty())
    runner_ = std::make_unique<EncoderRunner>(*acoustic().encoder, backend());
}

EncoderWorker::EncoderWorker(const SharedModel& model, int threads)
    : backend_(model.shared_runner() != nullptr
                   ? nullptr
                   : std::make_unique<CpuBackend>(threads, model.backend().precision())),
      runner_(backend_ ? std::make_unique<EncoderRunner>(*model.acoustic().encoder, *backend_,
                                                         threads > 0 ? threads : AvailableCores())
                       : nullptr),
      batcher_(model.acoustic(), runner_ ? *runner_ : *model.shared_runner()) {}

Transcript EncoderWorker::Transcribe(const SampleSource& source, SegmentSearch* search,
                                     const std::function<void(const ScoreChunk&)>& take_scores) {
  Transcript transcript;
  Stream stream(batcher_, {search, take_scores != nullptr});
  const auto poll = [&] {
    Stream::Update update = stream.Poll();
    transcript.Extend(std::move(update.transcript));
    for (const ScoreChunk& chunk : update.scores) take_scores(chunk);
  };
  bool were_rounded = true;
  for (std::vector<float> samples; !(samples = source(were_rounded)).empty();) {
    stream.Accept(samples, were_rounded);
    poll();
  }
  stream.Finish();
  batcher_.Flush();
  poll();
  return transcript;
}

void EncoderWorker::PreviewIfFree(Stream& stream) {
  constexpr double kShare = 0.5;
  const double now = age_.Elapsed();
  credit_ = std::min(credit_ + kShare * (now - std::exchange(credited_at_, now)), kMostCredit);
  if (credit_ <= 0) return;
  stream.Preview();
  credit_ -= age_.Elapsed() - now;
}

}  // namespace hearken
