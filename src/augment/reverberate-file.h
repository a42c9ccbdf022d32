#pragma once
#include <string>

#include "base/options.h"

namespace hearken {

struct ReverberateOptions {
  std::string impulse_response;
  std::string additive_signals;
  std::string snrs;
  std::string start_times;
  bool multi_channel_output = false;
  bool shift_output = true;
  bool normalize_output = true;
  int input_wave_channel = 0;
  int rir_channel = 0;
  int noise_channel = 0;
  float duration = 0;
  float volume = 0;

  void Register(Options& options);
};

// Convolves a recording with a room's impulse response, adds noises, and writes 16-bit WAV.
// All audio is named by extended file names.
void ReverberateFile(const ReverberateOptions& options, const std::string& in,
                     const std::string& out);

}  // namespace hearken
