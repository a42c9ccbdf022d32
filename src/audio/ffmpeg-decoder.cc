#include "audio/ffmpeg-decoder.h"

#include <algorithm>
#include <cmath>

#include "audio/demuxer.h"
#include "base/error.h"
#include "io/media-type.h"

namespace hearken {
namespace {

// In seconds.
constexpr double kPreroll = 1;  // Decoded and dropped after a seek, for the decoder to settle.
constexpr double kShortestGap = 0.5;  // Shorter jumps of the timestamps are jitter,
constexpr double kLongestGap = 3600;  // and longer ones are damage.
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
    Audio block{rate_, 1, {}};
    if (!has_frame_) return block;
    block = {frame_->sample_rate, CountChannels(*frame_), {}};
    RequireAudioFormat(block.sample_rate, block.channels);
    // Where packets were lost or never sent, silence keeps the later times right.
    in_gap_ = HasGap();
    if (in_gap_) {
      const auto missing = std::llround((FrameTime() - seconds_) * block.sample_rate);
      block.samples.resize(std::clamp<int64_t>(missing, 1, kBlockValues / block.channels) *
                           block.channels);
      seconds_ += block.duration();
      return block;
    }
    block.samples.reserve(2 * size_t{kBlockValues});
    do {
      AppendSamples(*frame_, block.samples);
      seconds_ += static_cast<double>(frame_->nb_samples) / frame_->sample_rate;
      DecodeFrame();
    } while (has_frame_ && block.samples.size() < kBlockValues && !HasGap() &&
             frame_->sample_rate == block.sample_rate && CountChannels(*frame_) == block.channels);
    return block;
  }

  std::optional<int64_t> Seek(int64_t sample) override {
    const double time = static_cast<double>(sample) / rate_;
    const bool is_near = time >= seconds_ && time < seconds_ + 3 * kPreroll;
    if (is_near || first_timestamp_ == AV_NOPTS_VALUE || !demuxer_->has_steady_clock())
      return std::nullopt;
    const double ticks = (time - kPreroll) / av_q2d(demuxer_->stream().time_base) +
                         static_cast<double>(first_timestamp_);
    if (time > kPreroll && std::abs(ticks) < 0x1p62 &&
        demuxer_->Seek(static_cast<int64_t>(ticks))) {
      FFMPEG_CALL(avcodec_flush_buffers)(codec_.get());
      in_gap_ = false;
      // The first packets may lack what earlier ones hold.
      const bool was_damaged = damaged_;
      constexpr int kSettlingFrames = 16;
      for (int frame = 0; frame < kSettlingFrames; ++frame) {
        DecodeFrame();
        if (!has_frame_ || FrameTime() >= time - kPreroll / 2) break;
      }
      damaged_ = was_damaged;
      if (has_frame_ && FrameTime() >= 0 && FrameTime() <= time) {
        seconds_ = FrameTime();
        return std::min<int64_t>(sample, std::llround(seconds_ * rate_));
      }
    }
    Start();
    return 0;
  }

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
    seconds_ = 0;
    in_gap_ = false;
    DecodeFrame();
    rate_ = has_frame_ ? frame_->sample_rate : codec_->sample_rate;
    if (rate_ <= 0 || (!has_frame_ && damaged_))
      throw Error("none of its audio can be decoded; it is damaged or encrypted");
    first_timestamp_ = has_frame_ ? frame_->pts : AV_NOPTS_VALUE;
  }

  void DecodeFrame() {
    constexpr int kMostFailuresInARow = 1000;
    has_frame_ = false;
    for (int failures = 0; failures < kMostFailuresInARow;) {
      int code = FFMPEG_CALL(avcodec_receive_frame)(codec_.get(), frame_.get());
      has_frame_ = code >= 0 && frame_->nb_samples > 0;
      if (has_frame_ || code == AVERROR_EOF) return;
      if (code == AVERROR(EAGAIN)) {
        const bool has_packet = demuxer_->Read(*packet_);
        if (has_packet) Inspect(*packet_);
        code = FFMPEG_CALL(avcodec_send_packet)(codec_.get(), has_packet ? packet_.get() : nullptr);
        if (has_packet) failures = 0;
      }
      if (code == AVERROR(ENOMEM)) throw std::bad_alloc();
      if (code < 0) ++failures;
      damaged_ |= code < 0 && !has_inner_tag_;
    }
  }

  // An MP3 is a bare row of frames. Joining files leaves tags among them, which the decoder takes
  // for damage, and it does not notice a last frame that is cut.
  void Inspect(const AVPacket& packet) {
    if (codec_->codec_id != AV_CODEC_ID_MP3) return;
    const std::string_view bytes(reinterpret_cast<const char*>(packet.data), packet.size);
    has_inner_tag_ |=
        bytes.starts_with("ID3") || bytes.starts_with("TAG") || bytes.starts_with("APETAGEX");
    has_partial_frame_ = MpegFrameBytes(bytes) > bytes.size();
  }

  // Of the waiting frame, in seconds after the first; NaN if it has no timestamp.
  double FrameTime() const {
    if (frame_->pts == AV_NOPTS_VALUE || first_timestamp_ == AV_NOPTS_VALUE) return NAN;
    return (static_cast<double>(frame_->pts) - static_cast<double>(first_timestamp_)) *
           av_q2d(demuxer_->stream().time_base);
  }

  bool HasGap() const {
    const double gap = FrameTime() - seconds_;
    return gap > (in_gap_ ? 0.5 / frame_->sample_rate : kShortestGap) && gap < kLongestGap &&
           demuxer_->has_steady_clock();
  }

  FileRange file_;
  const AVInputFormat* format_;
  FfmpegOwned<AVPacket> packet_;
  FfmpegOwned<AVFrame> frame_;  // The next, if has_frame_.
  std::unique_ptr<Demuxer> demuxer_;
  FfmpegOwned<AVCodecContext> codec_;
  bool has_frame_ = false;
  int rate_ = 0;  // The first frame's.
  int64_t first_timestamp_ = 0;
  double seconds_ = 0;  // Before the next sample.
  bool in_gap_ = false;
  bool damaged_ = false;
  bool has_inner_tag_ = false;
  bool has_partial_frame_ = false;
};

}  // namespace

std::unique_ptr<AudioDecoder> OpenWithFfmpeg(FileRange file) {
  const AVInputFormat* format = Demuxer::Probe(file);
  return format != nullptr ? std::make_unique<FfmpegDecoder>(file, format) : nullptr;
}

}  // namespace hearken
