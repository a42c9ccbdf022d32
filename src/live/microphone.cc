#include <alsa/asoundlib.h>

#include <cerrno>

#include "base/error.h"
#include "base/late-library.h"
#include "base/log.h"
#include "base/strings.h"
#include "live/live-source.h"

namespace hearken {
namespace {

// tools/install/deb.sh names it too.
constexpr LateLibrary kAlsa{"libasound.so.2", "the microphone"};

void IgnoreAlsaMessage(const char*, int, const char*, int, const char*, ...) {}

class Microphone final : public LiveSource {
 public:
  Microphone(std::string device, int rate) : device_(std::move(device)), rate_(rate) {
    constexpr unsigned kBufferMicroseconds = 200000;  // It comes in quarters of this.
    HEARKEN_LATE(kAlsa, snd_lib_error_set_handler)(IgnoreAlsaMessage);
    snd_pcm_t* pcm = nullptr;
    Check(HEARKEN_LATE(kAlsa, snd_pcm_open)(&pcm, device_.c_str(), SND_PCM_STREAM_CAPTURE,
                                            SND_PCM_NONBLOCK),
          "open");
    pcm_.reset(pcm, HEARKEN_LATE(kAlsa, snd_pcm_close));
    Check(HEARKEN_LATE(kAlsa, snd_pcm_set_params)(pcm, SND_PCM_FORMAT_S16,
                                                  SND_PCM_ACCESS_RW_INTERLEAVED, 1, rate, 1,
                                                  kBufferMicroseconds),
          fmt::format("record one channel at {} Hz from", rate));
    Check(HEARKEN_LATE(kAlsa, snd_pcm_start)(pcm), "start");
  }

  std::optional<std::vector<float>> Read() override {
    HEARKEN_LATE(kAlsa, snd_pcm_wait)(pcm_.get(), 100);
    std::vector<int16_t> samples(rate_ / 10);
    auto count = static_cast<int>(
        HEARKEN_LATE(kAlsa, snd_pcm_readi)(pcm_.get(), samples.data(), samples.size()));
    if (count == -EPIPE || count == -ESTRPIPE) {
      LogWarning("some audio was lost, as the machine did not keep up with the microphone");
      Check(HEARKEN_LATE(kAlsa, snd_pcm_prepare)(pcm_.get()), "restart");
      count = std::min(HEARKEN_LATE(kAlsa, snd_pcm_start)(pcm_.get()), 0);
    }
    if (count == -EAGAIN || count == -EINTR) count = 0;
    Check(count, "read");
    return std::vector<float>(samples.begin(), samples.begin() + count);
  }

  int rate() const override { return rate_; }

 private:
  void Check(int status, std::string_view action) const {
    if (status >= 0) return;
    throw Error(
        "cannot {} the microphone '{}': {}; name another with --device (arecord -L lists them), or "
        "pipe audio to hearken listen MODEL -",
        action, Printable(device_), HEARKEN_LATE(kAlsa, snd_strerror)(status));
  }

  std::string device_;
  int rate_;
  std::shared_ptr<snd_pcm_t> pcm_;
};

}  // namespace

std::unique_ptr<LiveSource> OpenMicrophone(const std::string& device, int rate) {
  return std::make_unique<Microphone>(device, rate);
}

}  // namespace hearken
