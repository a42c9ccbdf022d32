#include "audio/audio-stream.h"

#include <fcntl.h>
#include <sndfile.h>
#include <soxr.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <functional>
#include <mutex>
#include <numeric>

#include "audio/audio.h"
#include "audio/container.h"
#include "audio/sphere.h"
#include "base/late-library.h"
#include "base/strings.h"
#include "io/descriptor.h"
#include "io/scratch.h"

namespace hearken {
namespace {

constexpr int kBlockValues = 1 << 15;

// libsndfile must seek, so what comes through a pipe goes to a temporary file that has no name.
Descriptor Spool(const Descriptor& pipe) {
  const auto failure = [&] {
    return Error("cannot keep piped audio in {}: {}; set TMPDIR", ScratchDirectory(),
                 SystemMessage(errno));
  };
  Descriptor file = OpenNamelessFile();
  if (!file.is_open()) throw failure();
  std::string block(1 << 16, '\0');
  while (const size_t size = pipe.ReadSome(block.data(), block.size(), "the audio")) {
    if (!file.WriteAll(block.data(), size)) throw failure();
  }
  lseek(file.number(), 0, SEEK_SET);
  return file;
}

Descriptor OpenSeekable(const std::string& path) {
  Descriptor file = path == "-" ? Descriptor::Duplicate(STDIN_FILENO)
                                : Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status {};
  if (!file.is_open() || fstat(file.number(), &status) != 0) {
    throw Error("cannot open it: {}", SystemMessage(errno));
  }
  if (S_ISCHR(status.st_mode)) throw Error("it is a terminal or a device; give a file or a pipe");
  return S_ISREG(status.st_mode) ? std::move(file) : Spool(file);
}

std::string ReadAt(const Descriptor& file, size_t offset, size_t size) {
  std::string bytes(size, '\0');
  size_t done = 0;
  while (done < size) {  // One call reads at most 2 GiB.
    const ssize_t got =
        pread(file.number(), &bytes[done], size - done, static_cast<off_t>(offset + done));
    if (got <= 0) break;
    done += got;
  }
  bytes.resize(done);
  return bytes;
}

}  // namespace

StreamResampler::StreamResampler(int from_rate, int to_rate)
    : ratio_(static_cast<double>(to_rate) / from_rate) {
  constexpr double kMaxRatio = 100;
  if (!(ratio_ >= 1 / kMaxRatio && ratio_ <= kMaxRatio)) {
    throw Error("a sample rate of {} Hz cannot be converted to {} Hz", from_rate, to_rate);
  }
  if (from_rate == to_rate) return;
  const soxr_quality_spec_t quality = HEARKEN_LATE(kSoxr, soxr_quality_spec)(SOXR_HQ, 0);
  soxr_error_t failure = nullptr;
  soxr_t created =
      HEARKEN_LATE(kSoxr, soxr_create)(from_rate, to_rate, 1, &failure, nullptr, &quality, nullptr);
  if (failure != nullptr) throw Error("cannot resample from {} Hz: {}", from_rate, failure);
  soxr_ = std::shared_ptr<soxr>(created, HEARKEN_LATE(kSoxr, soxr_delete));
}

std::vector<float> StreamResampler::Convert(std::span<const float> block) {
  constexpr float kLoudest = 1e12F;  // Its square, summed over a frame, is still finite.
  if (!std::ranges::all_of(block, [](float sample) { return std::abs(sample) < kLoudest; })) {
    throw Error("the audio holds NaN, infinity or absurdly large samples");
  }
  if (!soxr_) return {block.begin(), block.end()};
  const bool last = block.empty();
  std::vector<float> result;
  for (size_t written = 1; last ? written > 0 : !block.empty();) {
    const size_t have = result.size();
    result.resize(have + static_cast<size_t>(block.size() * ratio_) + 4096);
    size_t taken = 0;
    const soxr_error_t failure = HEARKEN_LATE(kSoxr, soxr_process)(
        static_cast<soxr_t>(soxr_.get()), last ? nullptr : block.data(), block.size(), &taken,
        &result[have], result.size() - have, &written);
    if (failure != nullptr) throw Error("cannot resample: {}", failure);
    result.resize(have + written);
    block = block.subspan(taken);
  }
  return result;
}

class AudioStream::File {
 public:
  explicit File(const std::string& path)
      : descriptor_(OpenSeekable(path)), sound_(nullptr, HEARKEN_LATE(kSndfile, sf_close)) {
    const int64_t size = lseek(descriptor_.number(), 0, SEEK_END);
    lseek(descriptor_.number(), 0, SEEK_SET);
    if (size == 0) throw Error("it is empty");
    const std::string start = ReadAt(descriptor_, 0, 1024);
    const std::string fault = IsShortenedSphere(start) ? "" : Open();
    if (sound_ && info_.frames > 0) {
      const bool exact =
          info_.frames != SF_COUNT_MAX && (info_.format & SF_FORMAT_TYPEMASK) != SF_FORMAT_MPEG;
      declared_ = ParseNumber<int64_t>(SphereField(start, "sample_count"))
                      .value_or(exact ? info_.frames : 0);
      const auto read = std::bind_front(ReadAt, std::cref(descriptor_));
      audio = {info_.samplerate, info_.channels, {}, ContainerIsCutShort(read, size)};
    } else if (fault.empty() || start.starts_with("RIFF")) {
      // Shortened SPHERE, and WAV with a size of 0 in its header, are decoded whole.
      sound_.reset();
      Input input = Input::FromBytes(ReadAt(descriptor_, 0, size), path);
      audio = Codec<Audio>::Read(input);
    } else {
      throw Error(
          "it is not audio that can be read ({}); convert it, as in 'ffmpeg -i FILE out.wav'",
          fault);
    }
  }

  // Channels are interleaved.
  std::vector<float> Read() {
    const int64_t channels = audio.channels;
    int64_t count = std::max<int64_t>(1, kBlockValues / channels);
    std::vector<float> block(count * channels);
    if (sound_) {
      count = damaged_ ? 0
                       : std::max<int64_t>(0, HEARKEN_LATE(kSndfile, sf_readf_float)(
                                                  sound_.get(), block.data(), count));
      damaged_ = damaged_ || HEARKEN_LATE(kSndfile, sf_error)(sound_.get()) != SF_ERR_NO_ERROR;
      for (float& sample : block) sample *= 32768;
    } else {
      count = std::min(count, audio.length() - position_);
      std::copy_n(audio.samples.begin() + position_ * channels, count * channels, block.begin());
    }
    position_ += count;
    if (count == 0 && (damaged_ || position_ < declared_)) audio.cut_short = true;
    block.resize(count * channels);
    return block;
  }

  Audio audio;  // It has samples only if the file was decoded whole.

 private:
  // Returns why libsndfile could not, which it keeps in a global.
  std::string Open() {
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    // It closes the descriptor on failure, whatever it is asked.
    sound_.reset(HEARKEN_LATE(kSndfile, sf_open_fd)(fcntl(descriptor_.number(), F_DUPFD_CLOEXEC, 0),
                                                    SFM_READ, &info_, 1));
    return sound_ ? "" : HEARKEN_LATE(kSndfile, sf_strerror)(nullptr);
  }

  Descriptor descriptor_;
  SF_INFO info_{};
  std::unique_ptr<SNDFILE, int (*)(SNDFILE*)> sound_;
  int64_t declared_ = 0;
  int64_t position_ = 0;
  bool damaged_ = false;
};

AudioStream::AudioStream(const std::string& path, int rate, int channel)
    : file_(std::make_unique<File>(path)), resampler_(file_rate(), rate), channel_(channel) {
  if (channel >= 0) file_->audio.Excerpt(channel, 0, 0);  // Throws if there is no such channel.
}

AudioStream::~AudioStream() = default;

int AudioStream::file_rate() const { return file_->audio.sample_rate; }
bool AudioStream::cut_short() const { return file_->audio.cut_short; }

std::vector<float> AudioStream::Read() {
  const int channels = file_->audio.channels;
  std::vector<float> result;
  while (result.empty() && !ended_) {
    std::vector<float> block = file_->Read();
    const size_t count = block.size() / channels;
    for (size_t i = 0; channels > 1 && i < count; ++i) {
      const float* frame = &block[i * channels];
      block[i] = channel_ >= 0 ? frame[channel_]
                               : std::accumulate(frame, frame + channels, 0.0F) / channels;
    }
    ended_ = count == 0;
    result = resampler_.Convert({block.data(), count});
  }
  return result;
}

}  // namespace hearken
