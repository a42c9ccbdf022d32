#pragma once
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace hearken {

// Converts one channel between rates, block by block and with no delay.
class StreamResampler {
 public:
  StreamResampler(int from_rate, int to_rate);

  // An empty block is the last, and brings out what was held back. Throws Error for samples that
  // are NaN or absurdly large.
  std::vector<float> Convert(std::span<const float> block);

 private:
  double ratio_;
  std::shared_ptr<void> soxr_;  // Null if the rates are equal.
};

// Reads an audio file of any length in little memory, as one channel at a chosen rate. Errors do
// not name the file.
class AudioStream {
 public:
  // `path` is never a command; "-" is standard input. A `channel` of -1 averages them all.
  AudioStream(const std::string& path, int rate, int channel = -1);
  ~AudioStream();

  // The next samples, with a full scale of 32768; none only at the end.
  std::vector<float> Read();

  int file_rate() const;
  bool cut_short() const;  // Known at the end: the file is damaged, or ends before it should.

 private:
  class File;
  std::unique_ptr<File> file_;
  StreamResampler resampler_;
  int channel_;
  bool ended_ = false;
};

}  // namespace hearken
