#include "audio/audio-reader.h"

#include <algorithm>
#include <cstdlib>
#include <mutex>

#include "audio/channel-mixer.h"
#include "audio/media-file.h"
#include "audio/sphere.h"
#include "audio/wav-samples.h"
#include "audio/wav.h"
#include "io/limits.h"
#include "io/media-type.h"

namespace hearken {
namespace {

// glibc keeps twice as much free memory as the largest block that was ever freed. With less, it
// gives the buffers back after each short file, and the page faults cost as much as the features
// do.
void KeepHeapWarm() {
  void* volatile block = std::malloc(size_t{4} << 20);
  std::free(block);
}

}  // namespace

AudioReader::AudioReader(Input& input, const AudioAccess& access)
    : input_(&input), access_(access), start_(input.offset()) {
  static std::once_flag warmed;
  std::call_once(warmed, KeepHeapWarm);
  const std::string_view start = input.PeekBytes(start_ > 0 ? 1 : kSignatureBytes);
  if (start.empty()) throw Error("there is no audio here: it is empty");
  if (start_ > 0 || HasAudioSignature(start)) access_.raw.reset();
  const bool is_shortened = IsShortenedSphere(start);
  is_wav_ = is_shortened || StartsWav(input);
  if (start_ > 0 && !is_wav_)
    throw Error("only WAV can be stored in an archive; list other audio in an scp file");

  const auto read_from = [&](Descriptor file) {
    spooled_ = Input::FromDescriptor(std::move(file), input.name());
    input_ = &*spooled_;
  };
  const bool streams = (is_wav_ || access_.raw) && !is_shortened && !access.seeks_back;
  if (!streams && start_ == 0 && input.PlainFile() == nullptr) read_from(Spool(input));
  if (is_shortened) read_from(DecodeWithSph2pipe(FileRange(*input_->PlainFile())));
  Open();
}

void AudioReader::Open() {
  decoder_ = is_wav_       ? OpenWav(*input_)
             : access_.raw ? OpenPcm(*input_, *access_.raw)
                           : OpenMediaFile(FileRange(*input_->PlainFile()));
  pending_ = decoder_->Read();
  used_ = position_ = 0;
  CheckForEnd(pending_);
  resampler_.reset();
  part_rate_ = sample_rate();
}

// An archive that is cut short has lost its later entries too.
void AudioReader::CheckForEnd(const Audio& block) {
  ended_ = block.samples.empty();
  if (start_ > 0 && cut_short()) {
    throw Error("the archive is cut short after {} samples of this audio; make it again",
                position_);
  }
}

// A part in another format is mixed to one channel, resampled, and copied to every channel.
Audio AudioReader::ToFirstFormat(Audio block) {
  const bool is_last = block.samples.empty();
  const bool fits = block.sample_rate == sample_rate() && block.channels == channels();
  if (fits && !resampler_) return block;
  std::vector<float> mono;
  if (resampler_ && (is_last || block.sample_rate != part_rate_)) {
    mono = resampler_->Convert({});
    resampler_.reset();
  }
  if (!is_last && !fits) {
    part_rate_ = block.sample_rate;
    if (!resampler_ && part_rate_ != sample_rate()) resampler_.emplace(part_rate_, sample_rate());
    std::vector<float> mixed = ChannelMixer().Mix(std::exchange(block, {}));
    if (resampler_) mixed = resampler_->Convert(mixed);
    mono.insert(mono.end(), mixed.begin(), mixed.end());
  }
  Audio result{sample_rate(), channels(), {}};
  for (const float sample : mono) result.samples.insert(result.samples.end(), channels(), sample);
  result.samples.insert(result.samples.end(), block.samples.begin(), block.samples.end());
  return result;
}

// False at the end.
bool AudioReader::Refill() {
  while (used_ == pending_.length()) {
    if (ended_) return false;
    Audio block = decoder_->Read();
    CheckForEnd(block);
    pending_ = ToFirstFormat(std::move(block));
    used_ = 0;
  }
  return true;
}

Audio AudioReader::Read(int64_t count, std::optional<int> channel) {
  constexpr int64_t kMostHours = 24;
  if (channel) RequireChannel(*channel, channels());
  Audio audio{sample_rate(), channel ? 1 : channels(), {}};
  while (audio.length() < count && Refill()) {
    const bool takes_block = audio.samples.empty() && used_ == 0 && audio.channels == channels() &&
                             count >= pending_.length();
    if (takes_block && !ended_ && !resampler_)
      decoder_->Extend(pending_, count - pending_.length());
    const int64_t taken = std::min(count - audio.length(), pending_.length() - used_);
    const int64_t length = audio.length() + taken;
    if (length > kMostHours * 3600 * sample_rate() || length * audio.channels > kMostValues) {
      throw Error(
          "the audio, at {} Hz, is over the limit of {} hours or {} samples; check its header, or "
          "cut it into pieces",
          sample_rate(), kMostHours, kMostValues);
    }
    position_ += taken;
    if (takes_block) {
      audio.samples.swap(pending_.samples);
      continue;
    }
    if (audio.channels == channels()) {
      const auto first = pending_.samples.begin() + used_ * channels();
      audio.samples.insert(audio.samples.end(), first, first + taken * channels());
    } else {
      const Audio one = pending_.Excerpt(channel.value_or(0), used_, used_ + taken);
      audio.samples.insert(audio.samples.end(), one.samples.begin(), one.samples.end());
    }
    used_ += taken;
  }
  audio.cut_short = cut_short();
  return audio;
}

void AudioReader::Discard(int64_t end) {
  while (position_ < end && Refill()) {
    const int64_t count = std::min(end - position_, pending_.length() - used_);
    used_ += count;
    position_ += count;
  }
}

void AudioReader::Seek(int64_t sample) {
  const int64_t block_start = position_ - used_;
  if (sample >= block_start && sample <= block_start + pending_.length()) {
    used_ = sample - block_start;
    position_ = sample;
    return;
  }
  if (const std::optional<int64_t> reached = decoder_ ? decoder_->Seek(sample) : std::nullopt) {
    pending_.samples.clear();
    used_ = 0;
    position_ = *reached;
    ended_ = false;
    resampler_.reset();
  } else if (sample < position_) {
    input_->Seek(start_);
    Open();
  }
  Discard(sample);
}

int64_t AudioReader::CountToEnd() {
  if (!ended_ && decoder_->counts_exactly()) Seek(INT64_MAX);
  Discard(INT64_MAX);
  return position_;
}

}  // namespace hearken
