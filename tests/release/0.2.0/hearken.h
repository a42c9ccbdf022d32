// Hearken's C++ interface. It needs C++11; build with `pkg-config --cflags --libs hearken`.
//
// Nothing here throws, prints or ends the program: ask ok(), and then error() for what went wrong.
// Objects are handles, cheap to copy, and any number of threads may use one at the same time.
// Text is UTF-8, and lasts as long as the object that gave it.
#ifndef HEARKEN_HEARKEN_H
#define HEARKEN_HEARKEN_H

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#pragma GCC visibility push(default)
namespace hearken {
inline namespace v1 {

// The words of one recording.
class Result {
 public:
  bool ok() const noexcept;
  const char* error() const noexcept;  // Empty if ok.

  // The words, with spaces between. A Recognizer puts none in Chinese, Japanese or Thai.
  const char* text() const noexcept;
  std::size_t size() const noexcept;

  // An index of size() or more gives an empty word and zeros.
  const char* word(std::size_t index) const noexcept;
  double start(std::size_t index) const noexcept;  // Seconds.
  double end(std::size_t index) const noexcept;
  double confidence(std::size_t index) const noexcept;  // From 0 to 1.

 private:
  friend class Recognizer;
  friend class Decoder;
  struct State;
  std::shared_ptr<const State> state_;
};

// Turns audio into words, with a model directory, a Hugging Face folder, or "hf:OWNER/NAME", which
// is downloaded if it is not stored.
class Recognizer {
 public:
  // Options are those that steer the search of `hearken transcribe`, such as "--beam=16" and
  // "--hotwords=names.txt", and those of the device, such as "--precision". "--num-threads" is for
  // each call, and is 1 by default.
  explicit Recognizer(const std::string& model_directory,
                      const std::vector<std::string>& options = {}) noexcept;

  bool ok() const noexcept;
  const char* error() const noexcept;

  // The model's own rate in Hz, or 0 if it did not load. Audio at another rate is converted.
  int sample_rate() const noexcept;

  // One channel, of any length. Floats run from -1 to 1.
  Result Transcribe(const float* samples, std::size_t count, int sample_rate) const noexcept;
  Result Transcribe(const std::int16_t* samples, std::size_t count, int sample_rate) const noexcept;

  // Any audio or video that `hearken transcribe` reads; the constructor takes its "--raw-rate" and
  // the like. Compressed audio loads FFmpeg's libraries, and turns their log off.
  Result TranscribeFile(const std::string& path) const noexcept;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

// Turns any CTC model's output into words, with a directory that `hearken graph` made.
class Decoder {
 public:
  // Options are those that steer the search of `hearken decode`, and "--frame-shift".
  explicit Decoder(const std::string& graph_directory,
                   const std::vector<std::string>& options = {}) noexcept;

  bool ok() const noexcept;
  const char* error() const noexcept;

  // Logits, log-probabilities or probabilities: a row of `tokens` values for each frame.
  Result Decode(const float* scores, std::size_t frames, std::size_t tokens) const noexcept;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace v1
}  // namespace hearken
#pragma GCC visibility pop

#endif  // HEARKEN_HEARKEN_H
