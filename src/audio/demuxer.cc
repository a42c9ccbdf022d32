#include "audio/demuxer.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <mutex>
#include <span>
#include <string>

#include "base/error.h"
#include "io/media-type.h"

namespace hearken {

const LateLibrary kFfmpeg{"libavformat.so." AV_STRINGIFY(LIBAVFORMAT_VERSION_MAJOR),
                          "decoding compressed audio"};

namespace {

constexpr int kBufferBytes = 1 << 15;

// By the first of their names. None of these refers to other files.
constexpr auto kFormats = std::to_array<std::string_view>(
    {"aac",  "ac3",  "aiff", "amr",  "ape",      "asf", "au",  "avi", "caf",  "dss",  "dts",
     "eac3", "flac", "flv",  "loas", "matroska", "mov", "mp3", "mpc", "mpc8", "mpeg", "mpegts",
     "mxf",  "nut",  "ogg",  "oma",  "rm",       "tta", "w64", "wav", "wv"});

std::string_view NameOf(const AVInputFormat& format) {
  const std::string_view names = format.name;
  return names.substr(0, names.find(','));
}

// 0 for the formats that give only an estimate, or the length of the longest of several tracks.
double DeclaredSeconds(const AVFormatContext& file, const AVStream& stream) {
  constexpr auto kExact = std::to_array<std::string_view>({"ape", "mov", "mp3", "tta", "wv"});
  constexpr int64_t kAviPlaceholder = 1 << 30;  // As ffmpeg writes to a pipe.
  const std::string_view name = NameOf(*file.iformat);
  int64_t ticks = 0;
  if (std::ranges::count(kExact, name) > 0 || (name == "asf" && file.nb_streams == 1)) {
    ticks = stream.duration;
  } else if (name == "avi" && stream.nb_frames < kAviPlaceholder) {
    ticks = stream.nb_frames;  // FFmpeg scales an AVI's duration down to the file's size.
  }
  return static_cast<double>(std::max<int64_t>(ticks, 0)) * av_q2d(stream.time_base);
}

// FFmpeg marks a packet that is incomplete. But it reads the formats of PCM in blocks of its own
// size, so it may mark the last block of a whole file.
bool IsDamaged(const AVPacket& packet, const AVInputFormat& format) {
  constexpr auto kPcmFormats = std::to_array<std::string_view>({"aiff", "au", "caf", "w64", "wav"});
  return (packet.flags & AV_PKT_FLAG_CORRUPT) != 0 &&
         std::ranges::count(kPcmFormats, NameOf(format)) == 0;
}

int ReadBytes(void* file, uint8_t* data, int count) {
  const int64_t done = static_cast<FileRange*>(file)->Read(data, count);
  return done > 0 ? static_cast<int>(done) : done == 0 ? AVERROR_EOF : AVERROR(EIO);
}

int64_t SeekBytes(void* opaque, int64_t offset, int whence) {
  FileRange& file = *static_cast<FileRange*>(opaque);
  return (whence & AVSEEK_SIZE) != 0 ? file.size() : file.Seek(offset, whence & ~AVSEEK_FORCE);
}

void FreeIo(AVIOContext** io) {
  FFMPEG_CALL(av_free)((*io)->buffer);
  FFMPEG_CALL(avio_context_free)(io);
}

}  // namespace

const AVInputFormat* Demuxer::Probe(const FileRange& file) {
  static std::once_flag silenced;
  std::call_once(silenced, FFMPEG_CALL(av_log_set_level), AV_LOG_QUIET);
  const int64_t start = SkipId3(file, 0);
  // Trying every format would take longer than decoding a short MP3.
  if (StartsMpegAudio(file.Bytes(start, kSignatureBytes)))
    return FFMPEG_CALL(av_find_input_format)("mp3");
  constexpr int64_t kMostProbed = 1 << 20;
  for (int64_t size = kSignatureBytes;; size *= 4) {
    std::string bytes = file.Bytes(start, size);
    const bool is_last = std::ssize(bytes) < size || size >= kMostProbed;
    AVProbeData probed{"", nullptr, static_cast<int>(bytes.size()), nullptr};
    probed.buf = reinterpret_cast<unsigned char*>(bytes.append(AVPROBE_PADDING_SIZE, '\0').data());
    int score = 0;
    const AVInputFormat* format = FFMPEG_CALL(av_probe_input_format3)(&probed, 1, &score);
    // A lower score is a guess, which would turn headerless PCM into noise.
    if (format != nullptr && score >= AVPROBE_SCORE_RETRY + (is_last ? 0 : 1)) {
      return std::ranges::count(kFormats, NameOf(*format)) > 0 ? format : nullptr;
    }
    if (is_last) return nullptr;
  }
}

Demuxer::Demuxer(FileRange file, const AVInputFormat* format, bool probes_streams) : file_(file) {
  auto* buffer = static_cast<unsigned char*>(FFMPEG_CALL(av_malloc)(kBufferBytes));
  if (buffer == nullptr) throw std::bad_alloc();
  io_ = {FFMPEG_CALL(avio_alloc_context)(buffer, kBufferBytes, 0, &file_, ReadBytes, nullptr,
                                         SeekBytes),
         {FreeIo}};
  AVFormatContext* context = io_ ? FFMPEG_CALL(avformat_alloc_context)() : nullptr;
  if (context == nullptr) throw std::bad_alloc();
  context->pb = io_.get();
  context->protocol_whitelist = FFMPEG_CALL(av_strdup)("none");
  context->io_open = [](AVFormatContext*, AVIOContext**, const char*, int, AVDictionary**) {
    return AVERROR(EPERM);
  };
  // On failure it frees the context.
  if (const int code = FFMPEG_CALL(avformat_open_input)(&context, "", format, nullptr); code < 0) {
    std::array<char, AV_ERROR_MAX_STRING_SIZE> cause{};
    FFMPEG_CALL(av_strerror)(code, cause.data(), cause.size());
    throw Error("this {} file is cut short or damaged ({}); copy or make it again",
                format->long_name, cause.data());
  }
  format_ = {context, {FFMPEG_CALL(avformat_close_input)}};
  ChooseStream(probes_streams);
}

void Demuxer::ChooseStream(bool probes_streams) {
  // Most headers say enough, and this search decodes seconds of every track.
  if (probes_streams || (format_->ctx_flags & AVFMTCTX_NOHEADER) != 0 || !has_steady_clock())
    FFMPEG_CALL(avformat_find_stream_info)(format_.get(), nullptr);
  const auto is_default = [](const AVStream* stream) {
    return (stream->disposition & AV_DISPOSITION_DEFAULT) != 0;
  };
  for (AVStream* stream : std::span(format_->streams, format_->nb_streams)) {
    stream->discard = AVDISCARD_ALL;
    if (stream->codecpar->codec_type != AVMEDIA_TYPE_AUDIO) continue;
    if (stream_ == nullptr || (is_default(stream) && !is_default(stream_))) stream_ = stream;
  }
  if (stream_ == nullptr) throw Error("it has no audio track");
  stream_->discard = AVDISCARD_DEFAULT;
  declared_seconds_ = DeclaredSeconds(*format_, *stream_);
  // A transport stream is all packets of one of these sizes.
  const auto divides_file = [&](int packet_bytes) { return file_.size() % packet_bytes == 0; };
  failed_ = NameOf(*format_->iformat) == "mpegts" &&
            std::ranges::none_of(std::array{188, 192, 204}, divides_file);
}

// Ogg's clock restarts only at the links of a chain, which are decoded apart.
bool Demuxer::has_steady_clock() const {
  return (format_->iformat->flags & AVFMT_TS_DISCONT) == 0 || NameOf(*format_->iformat) == "ogg";
}

bool Demuxer::is_bare_mp3() const { return NameOf(*format_->iformat) == "mp3"; }

double Demuxer::FindVideoStart() const {
  const auto is_video = [](const AVStream* stream) {
    return stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO &&
           (stream->disposition & AV_DISPOSITION_ATTACHED_PIC) == 0;
  };
  if (std::ranges::none_of(std::span(format_->streams, format_->nb_streams), is_video)) return NAN;
  FileRange whole = file_;
  whole.Seek(0, SEEK_SET);
  const int64_t start = Demuxer(whole, format_->iformat, true).format_->start_time;
  return start == AV_NOPTS_VALUE ? NAN : static_cast<double>(start) / AV_TIME_BASE;
}

double Demuxer::ExpectedSeconds() const {
  if (declared_seconds_ > 0) return declared_seconds_;
  if (format_->duration > 0) return static_cast<double>(format_->duration) / AV_TIME_BASE;
  // The share of the file that has been read tells how long the rest is.
  return last_position_ > 0 ? last_seconds_ * static_cast<double>(file_.size()) /
                                  static_cast<double>(last_position_)
                            : 0;
}

bool Demuxer::Read(AVPacket& packet) {
  constexpr int kMostFailuresInARow = 100;
  for (int failures = 0; failures < kMostFailuresInARow;) {
    FFMPEG_CALL(av_packet_unref)(&packet);
    // Opus decodes at this rate whatever was recorded, and its padding must be counted at it too.
    // Each packet that is parsed puts the recorded rate back.
    if (stream_->codecpar->codec_id == AV_CODEC_ID_OPUS) stream_->codecpar->sample_rate = 48000;
    const int code = FFMPEG_CALL(av_read_frame)(format_.get(), &packet);
    if (code >= 0 && packet.stream_index == stream_->index && packet.size > 0) {
      failed_ |= IsDamaged(packet, *format_->iformat);
      if (packet.pos > 0) last_position_ = packet.pos;
      last_seconds_ += static_cast<double>(packet.duration) * av_q2d(stream_->time_base);
      return true;
    }
    if (code == AVERROR_EOF || (code < 0 && io_->eof_reached != 0 && io_->error == 0)) break;
    failures = code < 0 ? failures + 1 : 0;
    failed_ |= code < 0 && code != AVERROR(EAGAIN);
  }
  return false;
}

bool Demuxer::Seek(int64_t timestamp) {
  return FFMPEG_CALL(av_seek_frame)(format_.get(), stream_->index, timestamp,
                                    AVSEEK_FLAG_BACKWARD) >= 0;
}

}  // namespace hearken
