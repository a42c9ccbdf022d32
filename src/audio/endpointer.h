#pragma once
#include <cstdint>
#include <span>
#include <vector>

#include "audio/speech-levels.h"

namespace hearken {

// The next samples of a segment of speech. Positions count samples of the recording.
struct SpeechPiece {
  enum class Then {
    kGoesOn,
    kOverlong,  // It goes on too, but has lasted so long that some of its words should be settled.
    kEnds,
  };

  int64_t start = 0;
  std::vector<float> samples = {};
  Then then = Then::kGoesOn;
  // With kEnds, where the segment proves to have ended. A pause is known only when it has passed,
  // so the samples go further, and the next segment may have some of them again.
  int64_t end = 0;
};

// Voice activity detection for live audio: it judges each 10 ms by the audio up to then, and passes
// speech on at once. The longer a segment has lasted, the shorter the pause that ends it. How the
// audio is cut into blocks changes only how a segment is cut into pieces that go on.
class Endpointer {
 public:
  static constexpr double kUsualSilence = 0.7;

  // Segments start at multiples of `step` samples. A pause of `silence` seconds ends one.
  Endpointer(int sample_rate, int step, double silence, double longest_seconds);

  void SetRounded(bool was_rounded) { levels_.SetRounded(was_rounded); }
  // Takes the next samples, with a full scale of 32768.
  std::vector<SpeechPiece> Push(std::span<const float> samples);
  // Ends the segment in hand, if there is one. More audio may follow.
  std::vector<SpeechPiece> Cut();

 private:
  void Advance(std::vector<SpeechPiece>& pieces);
  bool BeganInSpeech(int64_t block) const;
  void NoteSteadyNoise(int64_t block);
  int64_t FindQuietCut(int64_t block) const;
  int64_t NeededPause(int64_t now) const;
  SpeechPiece Take(int64_t to, SpeechPiece::Then then);
  void Close(int64_t now, int64_t end, std::vector<SpeechPiece>& pieces);
  int64_t Samples(double seconds) const { return static_cast<int64_t>(seconds * rate_); }

  int rate_;
  int step_;
  int64_t silence_;
  int64_t longest_;
  SpeechLevels levels_;
  int64_t judged_ = 0;      // Blocks.
  int64_t floor_from_ = 0;  // Speech is compared with no block before this one.
  float loudest_ = 0;       // Of the open segment.
  bool is_open_ = false;
  // The rest count samples of the recording.
  std::vector<float> samples_;
  int64_t first_sample_ = 0;
  int64_t start_ = 0;  // Of the open segment, or else the earliest for the next.
  int64_t given_ = 0;
  int64_t speech_end_ = 0;
  int64_t loud_end_ = 0;  // Of the last sound that was not far below the loudest.
  int64_t overlong_at_ = 0;
};

}  // namespace hearken
