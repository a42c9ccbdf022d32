#pragma once
extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
}

#include <memory>

#include "audio/file-range.h"
#include "audio/libraries.h"

#define FFMPEG_CALL(function) HEARKEN_LATE(kFfmpeg, function)

namespace hearken {

// Owns one of FFmpeg's objects, whose free functions take the address of the pointer.
template <typename Object>
struct FfmpegFree {
  void (*free)(Object**) = nullptr;
  void operator()(Object* object) const { free(&object); }
};
template <typename Object>
using FfmpegOwned = std::unique_ptr<Object, FfmpegFree<Object>>;

// Takes the packets of one audio track out of a container, with libavformat.
class Demuxer {
 public:
  // Null unless it is a format that holds its own audio. Playlists are not.
  static const AVInputFormat* Probe(const FileRange& file);

  // Throws Error if the container is damaged or has no audio.
  // With `probes_streams` it first decodes a little of every track.
  Demuxer(FileRange file, const AVInputFormat* format, bool probes_streams = false);
  Demuxer(const Demuxer&) = delete;
  Demuxer& operator=(const Demuxer&) = delete;

  const AVStream& stream() const { return *stream_; }

  // Whether a jump in the timestamps is a jump in time.
  bool has_steady_clock() const;

  bool is_bare_mp3() const;

  // The time at which playback starts, in seconds; NaN if there is no video.
  double FindVideoStart() const;

  // False at the end.
  bool Read(AVPacket& packet);

  // To a packet at or before this time of the stream.
  bool Seek(int64_t timestamp);

  // The seconds of audio that the header promises, or 0.
  double declared_seconds() const { return declared_seconds_; }

  // A guess, which may go by the bit rate; 0 if there is none.
  double ExpectedSeconds() const;

  bool cut_short() const { return failed_; }

 private:
  void ChooseStream(bool probes_streams);

  FileRange file_;
  FfmpegOwned<AVIOContext> io_;
  FfmpegOwned<AVFormatContext> format_;
  AVStream* stream_ = nullptr;
  double declared_seconds_ = 0;
  double last_seconds_ = 0;  // Of the packets so far, and where the last of them lay.
  int64_t last_position_ = 0;
  bool failed_ = false;
};

}  // namespace hearken
