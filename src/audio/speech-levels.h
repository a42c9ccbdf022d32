#pragma once
#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace hearken {

// The loudness of a recording in blocks of 10 ms, for voice activity detection. Speech rises above
// the quiet moments near it. Steady noise does not, however loud it is.
class SpeechLevels {
 public:
  static constexpr int kBlocksPerSecond = 100;
  static constexpr int64_t kReach = int64_t{2} * kBlocksPerSecond;  // How near, in blocks.
  static constexpr double kMargin = 0.4;  // Seconds that a segment keeps on each side of speech.

  // With `bridges_dropouts`, up to 0.2 s of digital silence has the level of the sound before it.
  explicit SpeechLevels(int sample_rate, bool bridges_dropouts = false);

  // Whether the next samples were whole numbers before they were mixed or resampled.
  void SetRounded(bool was_rounded) { was_rounded_ = was_rounded; }
  // Takes the next samples, with a full scale of 32768.
  void Measure(std::span<const float> samples);

  int block_size() const { return block_size_; }
  int64_t blocks() const { return first_level_ + std::ssize(levels_); }

  // A mean energy, over the last 80 ms.
  float level(int64_t block) const { return levels_[block - first_level_]; }
  // Whether the block is 5 dB louder than one of the blocks `from` to `to` - 1.
  bool RisesAbove(int64_t block, int64_t from, int64_t to) const;
  // Whether the recording so far may be one word, with no quiet around it to rise above.
  bool IsTrimmedClip() const;
  // Forgets the blocks that are out of reach from this one on.
  void MoveOn(int64_t block);

 private:
  int rate_;
  int block_size_;
  int bridged_blocks_;
  int silent_blocks_ = 0;
  bool is_silent_ = true;  // The block's samples so far.
  std::array<float, 3> filter_{};
  float block_energy_ = 0;
  int block_fill_ = 0;
  bool was_rounded_ = false;
  float loudest_ = 0;              // Of the levels so far.
  bool is_whole_ = true;           // Whether the block's samples so far are whole numbers.
  std::array<float, 8> recent_{};  // The energies of the last blocks.
  std::vector<float> levels_;      // Their running mean, from block first_level_ on.
  std::vector<float> floors_;      // For each of those, the level of its samples' rounding.
  int64_t first_level_ = 0;
};

}  // namespace hearken
