#pragma once
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace hearken {

// Audio that comes as it is made.
class LiveSource {
 public:
  virtual ~LiveSource() = default;

  // One channel, with a full scale of 32768. Waits for a tenth of a second at most, and so may give
  // no samples. Nothing at the end.
  virtual std::optional<std::vector<float>> Read() = 0;
  // In Hz. It is known once there have been samples.
  virtual int rate() const = 0;
};

// The bytes that PcmReceiver takes. A `rate` of 0 requires a WAV header.
std::unique_ptr<LiveSource> OpenStandardInput(int rate);

// An ALSA capture device, which converts to that rate.
std::unique_ptr<LiveSource> OpenMicrophone(const std::string& device, int rate);

// Reads another source on a thread of its own, so that none of it is lost while the caller is busy.
std::unique_ptr<LiveSource> ReadAhead(std::unique_ptr<LiveSource> source);

}  // namespace hearken
