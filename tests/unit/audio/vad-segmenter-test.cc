#include "audio/vad-segmenter.h"

#include <algorithm>

#include "recognizer/tone-speech.h"
#include "support/test-support.h"

namespace hearken {
namespace {

std::vector<SpeechSegment> Cut(std::span<const float> samples, size_t block, double longest = 20) {
  VadSegmenter segmenter(kRate, 480, longest);
  std::vector<SpeechSegment> segments;
  for (bool more = true; more;) {
    const std::span next = samples.first(std::min(block, samples.size()));
    more = !next.empty();
    samples = samples.subspan(next.size());
    for (SpeechSegment& segment : segmenter.Push(next)) segments.push_back(std::move(segment));
  }
  return segments;
}

TEST(VadSegmenterTest, SilenceAndSteadyNoiseGiveNothing) {
  EXPECT_TRUE(Cut({}, 100).empty());
  EXPECT_TRUE(Cut(Speech().Noise(5, 0).samples, 1000).empty());
  EXPECT_TRUE(Cut(Speech().Noise(5, 3000).samples, 1000).empty());
  EXPECT_TRUE(
      Cut(Speech().Noise(3, 0).Noise(5, 20).Noise(5, 500).Noise(3, 0).samples, 999).empty());
}

TEST(VadSegmenterTest, AClipTrimmedToOneQuietSoundIsKept) {
  for (const double seconds : {0.15, 0.3, 0.45}) {
    std::vector<float> samples(static_cast<size_t>(seconds * kRate));
    EXPECT_TRUE(Cut(samples, 1000).empty());
    for (size_t i = 0; i < samples.size(); ++i)
      samples[i] = 20 * std::sin(0.2F * static_cast<float>(i));
    const std::vector<SpeechSegment> segments = Cut(samples, 1000);
    ASSERT_EQ(segments.size(), 1U);
    EXPECT_EQ(segments[0].samples, samples);
  }
}

TEST(VadSegmenterTest, SegmentsHoldAllTheSpeechWhateverTheBlocks) {
  const Speech speech = Speech().Noise(3).Say(5).Noise(4).Say(40).Noise(0.4).Say(120);
  const std::vector<SpeechSegment> segments = Cut(speech.samples, speech.samples.size());
  const std::vector<SpeechSegment> again = Cut(speech.samples, 77);
  ASSERT_EQ(segments.size(), 4);
  ASSERT_EQ(again.size(), 4);
  for (size_t i = 0; i < segments.size(); ++i) {
    EXPECT_EQ(again[i].samples, segments[i].samples);
    EXPECT_EQ(segments[i].start % 480, 0);
    EXPECT_LE(segments[i].samples.size(), 20 * kRate);
    EXPECT_EQ(segments[i].continues, i == 2);
    EXPECT_TRUE(std::equal(segments[i].samples.begin(), segments[i].samples.end(),
                           speech.samples.begin() + segments[i].start));
  }
  for (const Transcript::Word& word : speech.said.words) {
    EXPECT_TRUE(std::ranges::any_of(segments, [&](const SpeechSegment& segment) {
      return segment.start <= word.start * kRate &&
             word.end * kRate <= segment.start + std::ssize(segment.samples);
    })) << word.start;
  }
}

TEST(VadSegmenterTest, GainChangesNoSegment) {
  Speech speech = Speech().Noise(1, 0).Noise(2).Say(5).Noise(3).Say(1).Noise(2).Noise(1, 0);
  const std::vector<SpeechSegment> loud = Cut(speech.samples, 1000);
  for (float& sample : speech.samples) sample *= 1e-5F;
  const std::vector<SpeechSegment> quiet = Cut(speech.samples, 1000);
  ASSERT_EQ(loud.size(), 2);
  ASSERT_EQ(quiet.size(), 2);
  for (size_t i = 0; i < loud.size(); ++i) {
    EXPECT_EQ(quiet[i].start, loud[i].start);
    EXPECT_EQ(quiet[i].samples.size(), loud[i].samples.size());
  }
}

TEST(VadSegmenterTest, AShortSoundOfTwoStepsIsKeptButFlickerIsNot) {
  std::vector<float> samples(size_t{6} * kRate);
  for (size_t i = 0; i < samples.size(); i += 500 + i % 7001) samples[i] = 1;
  EXPECT_TRUE(Cut(samples, 1000).empty());
  for (int i = 0; i < kRate / 12; ++i)
    samples[3 * kRate + i] = std::round(2 * std::sin(0.2F * static_cast<float>(i)));
  EXPECT_EQ(Cut(samples, 1000).size(), 1);
}

}  // namespace

}  // namespace hearken
