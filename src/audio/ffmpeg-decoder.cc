#include "audio/ffmpeg-decoder.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "audio/demuxer.h"
#include "base/error.h"
#include "io/media-type.h"

namespace hearken {
namespace {

// In seconds.
constexpr double kPreroll = 1;  // Decoded and dropped after a seek, for the decoder to settle.
constexpr double kShortestGap = 0.5;    // Shorter jumps of the timestamps are jitter,
constexpr double kLongestGap = 3600;    // and longer ones are damage.
constexpr double kShortestLead = 0.25;  // Of a picture before its sound.
constexpr double kLengthTolerance = 0.3;

int CountChannels(const AVFrame& frame) {
#if LIBAVUTIL_VERSION_INT >= AV_VERSION_INT(57, 24, 100)
  return frame.ch_layout.nb_channels;
#else
  return frame.channels;
#endif
}

template <typename Sample>
void Interleave(const AVFrame& frame, bool is_planar, float scale, float offset, float* out) {
  const int planes = is_planar ? CountChannels(frame) : 1;
  const int64_t count = int64_t{frame.nb_samples} * CountChannels(frame) / planes;
  for (int plane = 0; plane < planes; ++plane) {
    const auto* in = reinterpret_cast<const Sample*>(frame.extended_data[plane]);
    if (planes == 1) {
      for (int64_t i = 0; i < count; ++i) out[i] = static_cast<float>(in[i]) * scale + offset;
      return;
    }
    for (int64_t i = 0; i < count; ++i)
      out[i * planes + plane] = static_cast<float>(in[i]) * scale + offset;
  }
}

void AppendSamples(const AVFrame& frame, std::vector<float>& samples) {
  const size_t old_size = samples.size();
  samples.resize(old_size + static_cast<size_t>(frame.nb_samples) * CountChannels(frame));
  float* out = &samples[old_size];
  const auto format = static_cast<AVSampleFormat>(frame.format);
  const AVSampleFormat packed = FFMPEG_CALL(av_get_packed_sample_fmt)(format);
  const bool is_planar = format != packed;
  switch (packed) {
    case AV_SAMPLE_FMT_U8:
      return Interleave<uint8_t>(frame, is_planar, 256, -32768, out);
    case AV_SAMPLE_FMT_S16:
      return Interleave<int16_t>(frame, is_planar, 1, 0, out);
    case AV_SAMPLE_FMT_S32:
      return Interleave<int32_t>(frame, is_planar, 0x1p-16F, 0, out);
    case AV_SAMPLE_FMT_FLT:
      return Interleave<float>(frame, is_planar, 32768, 0, out);
    case AV_SAMPLE_FMT_DBL:
      return Interleave<double>(frame, is_planar, 32768, 0, out);
    default:
      throw Error("its samples are of an unknown kind; convert it, as in 'ffmpeg -i FILE out.wav'");
  }
}

class FfmpegDecoder final : public AudioDecoder {
 public:
  FfmpegDecoder(FileRange file, const AVInputFormat* format)
      : file_(file),
        format_(format),
        packet_(FFMPEG_CALL(av_packet_alloc)(), {FFMPEG_CALL(av_packet_free)}),
        frame_(FFMPEG_CALL(av_frame_alloc)(), {FFMPEG_CALL(av_frame_free)}) {
    if (!packet_ || !frame_) throw std::bad_alloc();
    Start();
  }

  Audio Read() override {
    if (has_frame_) layout_ = {frame_->sample_rate, CountChannels(*frame_), {}};
    Audio block = layout_;
    if (!has_frame_ && missing_ <= 0) return block;
    RequireAudioFormat(block.sample_rate, block.channels);
    // Where packets were lost or never sent, silence keeps the later times right.
    if (has_frame_ && HasGap()) missing_ = FrameTime() - seconds_;
    if (missing_ > 0) {
      const int64_t wanted = std::llround(missing_ * block.sample_rate);
      const int64_t count = std::clamp<int64_t>(wanted, 1, kBlockValues / block.channels);
      block.samples.resize(count * block.channels);
      seconds_ += block.duration();
      missing_ = count < wanted ? missing_ - block.duration() : 0;
      return block;
    }
    block.samples.reserve(2 * size_t{kBlockValues});
    do {
      AppendSamples(*frame_, block.samples);
      seconds_ += static_cast<double>(frame_->nb_samples) / frame_->sample_rate;
      DecodeFrame();
    } while (has_frame_ && block.samples.size() < kBlockValues && missing_ <= 0 && !HasGap() &&
             frame_->sample_rate == block.sample_rate && CountChannels(*frame_) == block.channels);
    return block;
  }

  std::optional<int64_t> Seek(int64_t sample) override {
    const double time = static_cast<double>(sample) / rate_;
    const bool is_near = time >= seconds_ && time < seconds_ + 3 * kPreroll;
    if (is_near || std::isnan(first_timestamp_) || !demuxer_->has_steady_clock())
      return std::nullopt;
    const double ticks = (time - kPreroll) / tick_ + first_timestamp_;
    if (time > kPreroll && std::abs(ticks) < 0x1p62 &&
        demuxer_->Seek(AllowForJoins(static_cast<int64_t>(ticks)))) {
      FFMPEG_CALL(avcodec_flush_buffers)(codec_.get());
      // The first packets may lack what earlier ones hold.
      const bool was_damaged = damaged_;
      constexpr int kSettlingFrames = 16;
      for (int frame = 0; frame < kSettlingFrames; ++frame) {
        DecodeFrame();
        if (!has_frame_ || FrameTime() >= time - kPreroll / 2) break;
      }
      damaged_ = was_damaged;
      missing_ = 0;
      if (has_frame_ && FrameTime() >= 0 && FrameTime() <= time) {
        seconds_ = FrameTime();
        return std::min<int64_t>(sample, std::llround(seconds_ * rate_));
      }
    }
    Start();
    return 0;
  }

  double expected_seconds() const override { return demuxer_->ExpectedSeconds(); }

  bool cut_short() const override {
    return damaged_ || has_partial_frame_ || demuxer_->cut_short() ||
           seconds_ + kLengthTolerance < demuxer_->declared_seconds();
  }

 private:
  void Start() {
    demuxer_ = std::make_unique<Demuxer>(file_, format_);
    const AVStream& stream = demuxer_->stream();
    const AVCodec* codec = FFMPEG_CALL(avcodec_find_decoder)(stream.codecpar->codec_id);
    codec_ = {FFMPEG_CALL(avcodec_alloc_context3)(codec), {FFMPEG_CALL(avcodec_free_context)}};
    if (!codec_) throw std::bad_alloc();
    codec_->pkt_timebase = stream.time_base;
    if (codec == nullptr ||
        FFMPEG_CALL(avcodec_parameters_to_context)(codec_.get(), stream.codecpar) < 0 ||
        FFMPEG_CALL(avcodec_open2)(codec_.get(), codec, nullptr) < 0) {
      throw Error("FFmpeg cannot decode its audio, whose codec is {}; convert it to WAV",
                  FFMPEG_CALL(avcodec_get_name)(stream.codecpar->codec_id));
    }
    tick_ = av_q2d(stream.time_base);
    seconds_ = 0;
    DecodeFrame();
    rate_ = has_frame_ ? frame_->sample_rate : codec_->sample_rate;
    if (rate_ <= 0 || (!has_frame_ && damaged_))
      throw Error("none of its audio can be decoded; it is damaged or encrypted");
    layout_ = {rate_, 1, {}};
    first_timestamp_ = FrameTimestamp();
    // A video's times count from its first picture.
    const double start = first_timestamp_ * tick_;
    const double lead = start > kShortestLead ? start - demuxer_->FindVideoStart() : 0;
    missing_ = lead > kShortestLead && lead < kLongestGap ? lead : 0;
    first_timestamp_ -= missing_ / tick_;
  }

  void DecodeFrame() {
    constexpr int kMostFailuresInARow = 1000;
    has_frame_ = false;
    double undecoded = 0;  // In seconds.
    double waiting = 0;    // The last packet's share, unless it has failed already.
    for (int failures = 0; failures < kMostFailuresInARow;) {
      int code = FFMPEG_CALL(avcodec_receive_frame)(codec_.get(), frame_.get());
      has_frame_ = code >= 0 && frame_->nb_samples > 0;
      damaged_ |= has_frame_ && frame_->decode_error_flags != 0;
      if (has_frame_ || code == AVERROR_EOF) break;
      if (code == AVERROR(EAGAIN)) {
        const bool has_packet = ReadPacket();
        if (has_packet) failures = 0;
        waiting = has_packet && !is_tag_ ? static_cast<double>(packet_->duration) * tick_ : 0;
        if (has_packet && IsPause()) {
          missing_ += std::clamp(std::exchange(waiting, 0), 0.0, 1.0);
          continue;
        }
        code = FFMPEG_CALL(avcodec_send_packet)(codec_.get(), has_packet ? packet_.get() : nullptr);
      }
      if (code == AVERROR(ENOMEM)) throw std::bad_alloc();
      if (code >= 0) continue;
      ++failures;
      undecoded += std::clamp(std::exchange(waiting, 0), 0.0, 1.0);
      damaged_ |= !is_tag_;
    }
    if (has_frame_) missing_ += undecoded;
  }

  // AMR sends comfort noise or nothing between words (DTX), and FFmpeg decodes neither. The frame's
  // type is in bits 3 to 6 (RFC 4867).
  bool IsPause() const {
    const int type = packet_->data[0] >> 3 & 0xF;
    return (codec_->codec_id == AV_CODEC_ID_AMR_NB && type >= 8) ||
           (codec_->codec_id == AV_CODEC_ID_AMR_WB && type >= 9);
  }

  // An MP3 is a bare sequence of frames. Joining files leaves tags among them, which the decoder
  // takes for damage, and it does not notice a last frame that is cut.
  bool ReadPacket() {
    if (!demuxer_->Read(*packet_)) return false;
    if (codec_->codec_id != AV_CODEC_ID_MP3 && codec_->codec_id != AV_CODEC_ID_MP2) return true;
    const std::string_view bytes(reinterpret_cast<const char*>(packet_->data), packet_->size);
    // The decoder silently skips zeros, which a failed copy leaves in place of frames.
    constexpr size_t kMostPadding = 512;
    const size_t zeros = bytes.find_first_not_of('\0');
    damaged_ |= seconds_ > 0 && zeros > kMostPadding && zeros != std::string_view::npos;
    is_tag_ = bytes.starts_with("ID3") || bytes.starts_with("TAG") || bytes.starts_with("APETAGEX");
    has_partial_frame_ = MpegFrameBytes(bytes) > bytes.size();
    if (packet_->pts <= scanned_) return true;
    scanned_ = packet_->pts;
    if (is_tag_) tag_ticks_.emplace(scanned_, TagTicks(scanned_) + packet_->duration);
    return true;
  }

  // A tag takes a frame's place in the timestamps, but has no samples.
  int64_t TagTicks(int64_t timestamp) const {
    const auto after = tag_ticks_.upper_bound(timestamp);
    return after == tag_ticks_.begin() ? 0 : std::prev(after)->second;
  }

  // Finds an MP3's tags up to there; a seek would read those packets anyway.
  int64_t AllowForJoins(int64_t timestamp) {
    if (!demuxer_->is_bare_mp3()) return timestamp;
    while (scanned_ <= timestamp + TagTicks(scanned_) && ReadPacket()) {
    }
    return timestamp + TagTicks(timestamp);
  }

  // NaN if there is none.
  double FrameTimestamp() const {
    if (!has_frame_ || frame_->pts == AV_NOPTS_VALUE) return NAN;
    return static_cast<double>(frame_->pts) - static_cast<double>(TagTicks(frame_->pts));
  }

  // Of the waiting frame, in seconds from the start; NaN if it has no timestamp.
  double FrameTime() const { return (FrameTimestamp() - first_timestamp_) * tick_; }

  bool HasGap() const {
    const double gap = FrameTime() - seconds_ - missing_;
    return gap > kShortestGap && gap < kLongestGap && demuxer_->has_steady_clock();
  }

  FileRange file_;
  const AVInputFormat* format_;
  FfmpegOwned<AVPacket> packet_;
  FfmpegOwned<AVFrame> frame_;  // The next, if has_frame_.
  std::unique_ptr<Demuxer> demuxer_;
  FfmpegOwned<AVCodecContext> codec_;
  bool has_frame_ = false;
  int rate_ = 0;     // The first frame's.
  Audio layout_;     // The last frame's rate and channels.
  double tick_ = 0;  // Of the timestamps, in seconds.
  double first_timestamp_ = 0;
  double seconds_ = 0;  // Before the next sample.
  double missing_ = 0;  // Seconds of silence to come before the next frame.
  bool damaged_ = false;
  // Of an MP3.
  int64_t scanned_ = AV_NOPTS_VALUE;
  std::map<int64_t, int64_t> tag_ticks_;  // From each tag's timestamp to the sum so far.
  bool is_tag_ = false;
  bool has_partial_frame_ = false;
};

}  // namespace

std::unique_ptr<AudioDecoder> OpenWithFfmpeg(FileRange file) {
  const AVInputFormat* format = Demuxer::Probe(file);
  return format != nullptr ? std::make_unique<FfmpegDecoder>(file, format) : nullptr;
}

}  // namespace hearken
