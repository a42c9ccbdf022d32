#include "audio/mono-stream.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"

namespace hearken {

MonoStream::MonoStream(AudioReader& reader, const AudioSpan& span, int rate)
    : reader_(reader),
      span_(span),
      first_(std::llround(span.start * file_rate())),
      end_(span.end ? std::llround(*span.end * file_rate()) : INT64_MAX),
      resampler_(file_rate(), rate) {
  reader.Seek(first_);
}

void MonoStream::CheckEnd() const {
  const double reached = static_cast<double>(reader_.position()) / file_rate();
  const double end = span_.end.value_or(reached);
  if (reader_.position() < first_ || end > reached + span_.max_overshoot) {
    throw Error("it lasts {:g} s, but the utterance runs from {:g} s to {:g} s", reached,
                span_.start, end);
  }
}

std::vector<float> MonoStream::Read() {
  std::vector<float> samples;
  while (samples.empty() && !ended_) {
    const int64_t wanted =
        std::min<int64_t>(kBlockValues / reader_.channels(), end_ - reader_.position());
    Audio block = reader_.Read(wanted, span_.channel);
    ended_ = block.samples.empty();
    if (block.length() < wanted) {
      CheckEnd();
      cut_short_ = block.cut_short;
    }
    is_rounded_ = is_rounded_ && std::ranges::all_of(block.samples, IsWhole);
    samples = resampler_.Convert(mixer_.Mix(std::move(block)));
  }
  return samples;
}

}  // namespace hearken
