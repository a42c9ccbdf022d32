#include "audio/endpointer.h"

#include "recognizer/tone-speech.h"
#include "support/test-support.h"

namespace hearken {
namespace {

constexpr int kStep = 480;

struct Segment {
  double start;
  double end = 0;
  double known_at = 0;
  int overlongs = 0;
  bool operator==(const Segment&) const = default;
};

// Also checks that each piece holds the recording's own samples, without gaps.
std::vector<Segment> Find(std::span<const float> samples, size_t block, double longest = 20) {
  Endpointer endpointer(kRate, kStep, 0.7, longest);
  std::vector<Segment> segments;
  int64_t next = -1;
  const auto take = [&](const std::vector<SpeechPiece>& pieces) {
    for (const SpeechPiece& piece : pieces) {
      EXPECT_TRUE(next < 0 ? piece.start % kStep == 0 : piece.start == next);
      EXPECT_TRUE(
          std::ranges::equal(piece.samples, samples.subspan(piece.start, piece.samples.size())));
      if (next < 0) segments.push_back({1.0 * piece.start / kRate});
      next = piece.start + std::ssize(piece.samples);
      segments.back().overlongs += piece.then == SpeechPiece::Then::kOverlong ? 1 : 0;
      if (piece.then != SpeechPiece::Then::kEnds) continue;
      segments.back().end = 1.0 * piece.end / kRate;
      segments.back().known_at = 1.0 * std::exchange(next, -1) / kRate;
    }
  };
  for (size_t done = 0; done < samples.size(); done += block)
    take(endpointer.Push(samples.subspan(done, std::min(block, samples.size() - done))));
  take(endpointer.Cut());
  return segments;
}

TEST(Endpointer, EndsASegmentOnceThePauseHasPassed) {
  Speech speech;
  speech.Noise(3).Say(3).Noise(0.4).Say(2).Noise(5).Say(4).Noise(2);
  const std::vector<Segment> segments = Find(speech.samples, 1600);
  ASSERT_EQ(segments.size(), 2);
  for (const auto& [segment, first, last] :
       {std::tuple(segments[0], 0, 4), std::tuple(segments[1], 5, 8)}) {
    EXPECT_NEAR(segment.start, speech.said.words[first].start - 0.4, 0.05);
    EXPECT_NEAR(segment.end, speech.said.words[last].end + 0.4, 0.06);
    EXPECT_NEAR(segment.known_at, speech.said.words[last].end + 0.75, 0.05);
  }
}

TEST(Endpointer, BlocksChangeNothing) {
  Speech speech;
  for (const double pause : {0.0, 0.75, 0.2, 0.3, 3.0, 0.12, 0.71}) speech.Noise(pause).Say(9);
  const std::vector<Segment> whole = Find(speech.samples, SIZE_MAX / 2, 3);
  ASSERT_GE(whole.size(), 5);
  for (const size_t block : {1, 159, 4001})
    EXPECT_TRUE(Find(speech.samples, block, 3) == whole) << block;
  for (size_t i = 1; i < whole.size(); ++i) EXPECT_GE(whole[i].start, whole[i - 1].end);
}

TEST(Endpointer, AMuteDropoutsOrABackgroundDoNotHideAPause) {
  Speech unmuted;
  unmuted.Noise(3, 0).Noise(0.3).Say(2).Noise(1).Say(2).Noise(1);
  Speech louder_room;
  louder_room.Noise(3).Say(2).Noise(1, 200).Say(2).Noise(1, 200);
  Speech dropouts;
  dropouts.Noise(3).Say(2).Noise(0.4).Noise(0.15, 0).Noise(0.45).Say(2).Noise(1);
  Speech babble;
  for (int i = 0; i < 30; ++i)
    (i == 15 || i == 20 ? babble.Say(2) : babble).Noise(0.1, 100).Noise(0.1, 1500);
  for (const Speech* speech : {&unmuted, &louder_room, &dropouts, &babble}) {
    const std::vector<Segment> segments = Find(speech->samples, 1000);
    ASSERT_GE(segments.size(), 2);
    for (const int i : {0, 1}) {
      EXPECT_LT(segments[i].start, speech->said.words[2 * i].start);
      EXPECT_GT(segments[i].end, speech->said.words[2 * i + 1].end);
      EXPECT_NEAR(segments[i].known_at, speech->said.words[2 * i + 1].end + 0.8, 0.1);
    }
    EXPECT_TRUE(Find(speech->samples, 7) == segments);
  }
}

TEST(Endpointer, SteadyNoiseAndSilenceGiveNothing) {
  for (const double amplitude : {0, 30, 10000})
    EXPECT_TRUE(Find(Speech().Noise(10, amplitude).samples, 1000).empty());
}

TEST(Endpointer, KeepsSpeechThatTheAudioStartsIn) {
  const Speech speech = Speech().Noise(1.5, 10000).Noise(3);
  const std::vector<Segment> segments = Find(speech.samples, 1000);
  ASSERT_EQ(segments.size(), 1);
  EXPECT_EQ(segments[0].start, 0);
  EXPECT_GT(segments[0].end, 1.5);
  EXPECT_EQ(Find(Speech().Noise(0.3, 10000).samples, 1000), (std::vector<Segment>{{0, 0.3, 0.3}}));
}

TEST(Endpointer, SpeechWithNoPauseIsMarkedAsOverlong) {
  const Speech speech = Speech().Say(100);
  const std::vector<Segment> segments = Find(speech.samples, 1000, 5);
  ASSERT_EQ(segments.size(), 1);
  EXPECT_EQ(segments[0].overlongs, static_cast<int>((speech.now() - 1) / 4));
}

}  // namespace
}  // namespace hearken
