#include "audio/sound-file.h"

#include <sndfile.h>

#include <algorithm>
#include <cstdio>
#include <mutex>

#include "audio/container-layout.h"
#include "audio/libraries.h"
#include "audio/pcm.h"
#include "audio/sphere.h"
#include "base/strings.h"

#define SNDFILE_CALL(function) HEARKEN_LATE(kSndfile, function)

namespace hearken {
namespace {

// FLAC's count of samples is the low 36 bits of these bytes.
constexpr int64_t kFlacCountBegin = 21;
constexpr int64_t kFlacCountEnd = 26;

// Whether this starts a tag, or a chunk of AIFF, CAF, RF64 or Wave64 that fits in `room`.
bool StartsChunk(std::string_view start, uint64_t room) {
  if (start.starts_with("ID3") || start.starts_with("TAG")) return true;
  const auto is_letter = [](char c) { return c >= ' ' && c <= '~'; };
  const std::string_view size = start.substr(4, 4);
  return std::ranges::all_of(start.substr(0, 4), is_letter) &&
         std::min({BigEndian(size), LittleEndian(size), LittleEndian(start.substr(16, 8))}) <= room;
}

class SoundFile final : public AudioDecoder {
 public:
  SoundFile(FileRange file, bool takes_mp3)
      : file_(file),
        takes_mp3_(takes_mp3),
        start_(file.Bytes(0, 1024)),
        is_flac_(start_.starts_with("fLaC")),
        sound_(nullptr, SNDFILE_CALL(sf_close)) {}

  bool Open() {
    static SF_VIRTUAL_IO callbacks{
        [](void* self) -> sf_count_t { return From(self).file_.size(); },
        [](sf_count_t offset, int whence, void* self) -> sf_count_t {
          return From(self).file_.Seek(offset, whence);
        },
        [](void* data, sf_count_t count, void* self) -> sf_count_t {
          return From(self).ReadBytes(data, count);
        },
        nullptr, [](void* self) -> sf_count_t { return From(self).file_.position(); }};
    static std::mutex mutex;  // libsndfile keeps the cause of a failure in a global.
    const std::lock_guard lock(mutex);
    sound_.reset();
    file_.Seek(0, SEEK_SET);
    info_ = {};
    sound_.reset(SNDFILE_CALL(sf_open_virtual)(&callbacks, SFM_READ, &info_, this));
    position_ = 0;
    failed_ = false;
    const int container = info_.format & SF_FORMAT_TYPEMASK;
    const bool is_mp3 = (info_.format & SF_FORMAT_SUBMASK) == SF_FORMAT_MPEG_LAYER_III;
    return sound_ &&
           (takes_mp3_ || (container != SF_FORMAT_MPEG && container != SF_FORMAT_OGG && !is_mp3));
  }

  // A decoder for all the samples, if the header gives too few. Call it straight after Open.
  std::unique_ptr<AudioDecoder> OpenIfUnderstated() {
    constexpr int64_t kMostStrayBytes = 512;
    const std::optional<PcmFormat> format = FindPcmFormat();
    if (!format || is_flac_ || info_.frames < 0 || info_.frames > file_.size() ||
        SNDFILE_CALL(sf_seek)(sound_.get(), 0, SEEK_SET) != 0) {
      return nullptr;
    }
    const int64_t begin = file_.position();
    const int64_t end = begin + info_.frames * format->frame_bytes();
    const int64_t room = file_.size() - end;
    if (room <= kMostStrayBytes) return nullptr;
    const std::string after = file_.Bytes(end, 32);
    // Chunks start at a multiple of 2 or 8.
    for (const int64_t padding : {int64_t{0}, end % 2, -end & 7}) {
      if (after.size() < 32 || StartsChunk(after.substr(padding), room)) return nullptr;
    }
    return OpenPcm(file_.Part(begin, file_.size()), *format);
  }

  Audio Read() override {
    RequireAudioFormat(info_.samplerate, info_.channels);
    Audio block{info_.samplerate, info_.channels, {}};
    if (failed_) return block;
    const int64_t wanted = kBlockValues / info_.channels;
    block.samples.resize(wanted * info_.channels);
    const int64_t count = std::max<int64_t>(
        0, SNDFILE_CALL(sf_readf_float)(sound_.get(), block.samples.data(), wanted));
    // FLAC takes a tag at the end for damage.
    const bool has_error = SNDFILE_CALL(sf_error)(sound_.get()) != SF_ERR_NO_ERROR;
    position_ += count;
    damaged_ |= has_error && position_ != DeclaredLength();
    failed_ = has_error;
    block.samples.resize(count * info_.channels);
    for (float& sample : block.samples) sample *= 32768;
    return block;
  }

  std::optional<int64_t> Seek(int64_t sample) override {
    if (info_.seekable == 0) return std::nullopt;
    if (const int64_t length = is_flac_ ? DeclaredLength() : info_.frames; length > 0) {
      sample = std::min(sample, length - 1);
    }
    if (!failed_ && SNDFILE_CALL(sf_seek)(sound_.get(), sample, SEEK_SET) == sample)
      return position_ = sample;
    if (!Open()) throw Error("the file changed while it was read");
    return 0;
  }

  double expected_seconds() const override {
    return info_.frames == SF_COUNT_MAX ? 0 : static_cast<double>(info_.frames) / info_.samplerate;
  }

  bool cut_short() const override { return damaged_ || position_ < DeclaredLength(); }

 private:
  static SoundFile& From(void* self) { return *static_cast<SoundFile*>(self); }

  // FLAC's count is shown as 0, for unknown, so that decoding goes on to the last frame.
  int64_t ReadBytes(void* data, int64_t count) {
    const int64_t first = file_.position();
    count = std::max<int64_t>(0, file_.Read(data, count));
    for (int64_t at = std::max(first, kFlacCountBegin);
         is_flac_ && at < std::min(first + count, kFlacCountEnd); ++at) {
      static_cast<uint8_t*>(data)[at - first] &= at == kFlacCountBegin ? 0xF0 : 0;
    }
    return count;
  }

  // 0 if the header gives none. libsndfile measures SPHERE by the file's size.
  int64_t DeclaredLength() const {
    if (is_flac_) {
      return static_cast<int64_t>(
          BigEndian(start_.substr(kFlacCountBegin, kFlacCountEnd - kFlacCountBegin)) & 0xFFFFFFFFF);
    }
    return ParseNumber<int64_t>(SphereField(start_, "sample_count"))
        .value_or(info_.frames == SF_COUNT_MAX ? 0 : info_.frames);
  }

  std::optional<PcmFormat> FindPcmFormat() const {
    using enum PcmFormat::Coding;
    struct Subtype {
      int code;
      PcmFormat::Coding coding;
      int bytes;
    };
    constexpr Subtype kSubtypes[] = {
        {SF_FORMAT_PCM_S8, kSigned, 1}, {SF_FORMAT_PCM_U8, kUnsigned, 1},
        {SF_FORMAT_PCM_16, kSigned, 2}, {SF_FORMAT_PCM_24, kSigned, 3},
        {SF_FORMAT_PCM_32, kSigned, 4}, {SF_FORMAT_FLOAT, kFloat, 4},
        {SF_FORMAT_DOUBLE, kFloat, 8},  {SF_FORMAT_ULAW, kMuLaw, 1},
        {SF_FORMAT_ALAW, kALaw, 1}};
    constexpr int kContainers[] = {SF_FORMAT_AIFF, SF_FORMAT_AU, SF_FORMAT_CAF, SF_FORMAT_RF64,
                                   SF_FORMAT_W64};
    if (std::ranges::count(kContainers, info_.format & SF_FORMAT_TYPEMASK) == 0)
      return std::nullopt;
    RequireAudioFormat(info_.samplerate, info_.channels);
    const bool swapped =
        SNDFILE_CALL(sf_command)(sound_.get(), SFC_RAW_DATA_NEEDS_ENDSWAP, nullptr, 0) != 0;
    for (const auto& [code, coding, bytes] : kSubtypes) {
      if (code == (info_.format & SF_FORMAT_SUBMASK))
        return PcmFormat{info_.samplerate, info_.channels, coding, bytes, swapped};
    }
    return std::nullopt;
  }

  FileRange file_;
  bool takes_mp3_;
  std::string start_;
  bool is_flac_;
  SF_INFO info_{};
  std::unique_ptr<SNDFILE, int (*)(SNDFILE*)> sound_;
  int64_t position_ = 0;
  bool damaged_ = false;
  bool failed_ = false;  // Nothing more can be read.
};

}  // namespace

std::unique_ptr<AudioDecoder> OpenWithSndfile(FileRange file, bool takes_mp3) {
  auto sound = std::make_unique<SoundFile>(file, takes_mp3);
  if (!sound->Open()) return nullptr;
  if (std::unique_ptr<AudioDecoder> longer = sound->OpenIfUnderstated()) return longer;
  return sound;
}

}  // namespace hearken
