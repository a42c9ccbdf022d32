#pragma once
#include <array>
#include <cmath>
#include <filesystem>
#include <numbers>
#include <string>
#include <vector>

#include "base/random.h"
#include "recognizer/transcript.h"

namespace hearken {

// The stored model hears the letters A, B, E, N and O as tones, and knows four words.
inline constexpr int kRate = 16000;

inline std::string ToneModel() {
  return std::filesystem::canonical("/proc/self/exe").parent_path() /
         "../../tests/fixtures/model-directory-v1";
}

// The same letters and words, by a network that streams.
inline std::string StreamingToneModel() { return ToneModel() + "/../streaming-model-v2"; }

struct Speech {
  int rate = kRate;
  std::vector<float> samples = {};
  Transcript said = {};
  Random random{1};

  double now() const { return static_cast<double>(samples.size()) / rate; }

  Speech& Noise(double seconds, double amplitude = 30) {
    for (int i = 0; i < seconds * rate; ++i) {
      samples.push_back(random.Uniform(-amplitude, amplitude));
    }
    return *this;
  }

  Speech& Say(int words) {
    for (int n = 0; n < words; ++n) {
      const std::string word = std::array{"A", "BE", "NO", "ONE"}[random.Below(4)];
      const double start = Noise(0.06).now();
      for (const char letter : word) {
        const double hertz = 300 * std::pow(1.5, std::string_view("ABENO").find(letter));
        for (int i = 0; i < 0.09 * rate; ++i) {
          samples.push_back(10000 * std::sin(2 * std::numbers::pi * hertz * i / rate));
        }
      }
      said.words.push_back({word, start, now()});
    }
    return Noise(0.06);
  }

  std::vector<int16_t> Integers() const { return {samples.begin(), samples.end()}; }
};

}  // namespace hearken
