#include "audio/sound-file.h"

#include <sndfile.h>

#include <algorithm>
#include <cstdio>
#include <memory>

#include "audio/container.h"
#include "audio/sphere.h"
#include "base/late-library.h"
#include "base/strings.h"
#include "io/limits.h"

namespace hearken {
namespace {

constexpr float kFullScale = 32768;
constexpr int kBlockSamples = 4096;

// A file in memory, with the callbacks through which libsndfile reads it.
struct MemoryFile {
  std::string_view bytes;
  sf_count_t position = 0;

  static MemoryFile& From(void* self) { return *static_cast<MemoryFile*>(self); }
  static sf_count_t Length(void* self) { return From(self).bytes.size(); }
  static sf_count_t Tell(void* self) { return From(self).position; }

  static sf_count_t Seek(sf_count_t offset, int whence, void* self) {
    const sf_count_t base = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? Tell(self) : Length(self);
    if (offset < -base || offset > SF_COUNT_MAX - base) return -1;
    return From(self).position = base + offset;
  }

  static sf_count_t Read(void* out, sf_count_t count, void* self) {
    MemoryFile& file = From(self);
    if (count <= 0 || file.position >= Length(self)) return 0;
    count = file.bytes.copy(static_cast<char*>(out), count, file.position);
    file.position += count;
    return count;
  }
};

}  // namespace

void CheckAudioSize(int64_t length, int channels, int sample_rate) {
  constexpr int64_t kMostHours = 24;
  if (length <= kMostHours * 3600 * sample_rate && length * channels <= kMostValues) return;
  throw Error(
      "the audio, at {} Hz, is over the limit of {} hours or {} samples; check its header, or cut "
      "it into pieces",
      sample_rate, kMostHours, kMostValues);
}

Audio DecodeSoundFile(std::string_view bytes) {
  if (bytes.empty()) throw Error("there is no audio here: the input is empty");
  MemoryFile memory{bytes};
  SF_VIRTUAL_IO callbacks{MemoryFile::Length, MemoryFile::Seek, MemoryFile::Read, nullptr,
                          MemoryFile::Tell};
  SF_INFO info{};
  const std::unique_ptr<SNDFILE, int (*)(SNDFILE*)> file(
      HEARKEN_LATE(kSndfile, sf_open_virtual)(&callbacks, SFM_READ, &info, &memory),
      HEARKEN_LATE(kSndfile, sf_close));
  if (!file) {
    throw Error(
        "cannot read audio that starts '{}' ({}); convert it in wav.scp, as in "
        "'ffmpeg -i FILE -f wav - |'",
        Printable(bytes.substr(0, 12)), HEARKEN_LATE(kSndfile, sf_strerror)(nullptr));
  }

  Audio audio{.sample_rate = info.samplerate, .channels = info.channels, .samples = {}};
  std::vector<float> block(static_cast<size_t>(kBlockSamples) * info.channels);
  bool damaged = false;
  while (!damaged) {
    const sf_count_t count =
        HEARKEN_LATE(kSndfile, sf_readf_float)(file.get(), block.data(), kBlockSamples);
    damaged = HEARKEN_LATE(kSndfile, sf_error)(file.get()) != SF_ERR_NO_ERROR;
    if (count <= 0) break;
    CheckAudioSize(audio.length() + count, audio.channels, audio.sample_rate);
    audio.samples.insert(audio.samples.end(), block.begin(), block.begin() + count * info.channels);
  }
  for (float& sample : audio.samples) sample *= kFullScale;

  // libsndfile measures SPHERE by the file's size, estimates MPEG, and gives the largest count
  // when a header has none.
  const bool exact =
      info.frames != SF_COUNT_MAX && (info.format & SF_FORMAT_TYPEMASK) != SF_FORMAT_MPEG;
  const int64_t declared =
      ParseNumber<int64_t>(SphereField(bytes, "sample_count")).value_or(exact ? info.frames : 0);
  const auto read = [&](size_t offset, size_t size) {
    return std::string(bytes.substr(offset, size));
  };
  audio.cut_short = damaged || audio.length() < declared || ContainerIsCutShort(read, bytes.size());
  return audio;
}

}  // namespace hearken
