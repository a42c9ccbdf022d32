#pragma once
#include <memory>
#include <optional>

#include "audio/audio-decoder.h"
#include "audio/pcm.h"
#include "audio/resample.h"
#include "io/input.h"

namespace hearken {

struct AudioAccess {
  std::optional<PcmFormat> raw = {};  // For audio with no header.
  bool seeks_back = false;            // Then a pipe is kept in a temporary file.
};

// The one reader of audio. It knows a format by its content, and reads to the true end in bounded
// memory. Throughout, the rate and the channels are those that the recording starts with. Errors
// do not name the file.
class AudioReader {
 public:
  // `input` must outlive the reader. Unless it is at its start, it is an archive of WAVs, and is
  // left after the entry once that has been read to its end.
  explicit AudioReader(Input& input, const AudioAccess& access = {});

  // For audio that has been read whole.
  explicit AudioReader(Audio audio) : pending_(std::move(audio)), ended_(true) {}

  AudioReader(const AudioReader&) = delete;
  AudioReader& operator=(const AudioReader&) = delete;

  int sample_rate() const { return pending_.sample_rate; }
  int channels() const { return pending_.channels; }

  // Of the next sample, in each channel.
  int64_t position() const { return position_; }

  // The next `count` samples of every channel, or of one; fewer only at the end. Throws Error past
  // the limits on audio that is held whole.
  Audio Read(int64_t count, std::optional<int> channel = {});
  Audio ReadAll(std::optional<int> channel = {}) { return Read(INT64_MAX, channel); }

  // Moves to that sample, or to the end if there are fewer. A pipe is read up to there.
  void Seek(int64_t sample);

  // Moves to the end and returns position(). Unlike Seek, it trusts no timestamp.
  int64_t CountToEnd();

  // For a progress bar; 0 if it is not known.
  double expected_seconds() const { return decoder_ ? decoder_->expected_seconds() : 0; }

  // Known at the end: the recording is damaged, or ends before it should.
  bool cut_short() const { return ended_ && decoder_ && decoder_->cut_short(); }

 private:
  void Open();
  void CheckForEnd(const Audio& block);
  bool Refill();
  Audio ToFirstFormat(Audio block);
  void Discard(int64_t end);

  Input* input_ = nullptr;
  AudioAccess access_;
  int64_t start_ = 0;
  std::optional<Input> spooled_;  // Stands in for a pipe.
  bool is_wav_ = false;
  std::unique_ptr<AudioDecoder> decoder_;
  Audio pending_;     // The decoder's last block.
  int64_t used_ = 0;  // Samples of it that have been read.
  int64_t position_ = 0;
  bool ended_ = false;
  // For a part at another rate.
  std::optional<StreamResampler> resampler_;
  int part_rate_ = 0;
};

}  // namespace hearken
