#include "recognizer/transcript-formats.h"

#include "base/enum-names.h"
#include "support/test-support.h"

namespace hearken {
namespace {

TEST(TranscriptFormatTest, MarkupStaysText) {
  Transcript transcript;
  transcript.words = {{"<b>&", 0.5, 1}, {"\"-->\xff", 1, 1}, {"{x}", 3600, 3600.25}};
  transcript.units = {{"u", 0.5, 0.75}};
  transcript.duration = 3600.5;
  const auto write = [&](const char* name) {
    return TranscriptFormat::Of(ParseEnum<FormatId>(name, "--format")).write("a b", transcript);
  };
  EXPECT_EQ(write("vtt"),
            "WEBVTT\n\n00:00:00.500 --> 00:00:01.500\n&lt;b&gt;&amp; \"--&gt;\ufffd\n\n"
            "01:00:00.000 --> 01:00:00.500\n{x}\n\n");
  EXPECT_EQ(write("SRT"),
            "1\n00:00:00,500 --> 00:00:01,500\n<\u2060b>& \"--\u2060>\ufffd\n\n"
            "2\n01:00:00,000 --> 01:00:00,500\n{\u2060x}\n\n");
  EXPECT_TRUE(write("ctm").starts_with("a_b 1 0.500 0.500 <b>& 1.00\n"));
  const std::string grid = write("TextGrid");
  for (const char* part : {"size = 2\n", "intervals: size = 6\n", "name = \"units\"",
                           "xmax = 1.001\n            text = \"\"\"-->\ufffd\"\n"}) {
    EXPECT_NE(grid.find(part), std::string::npos) << part << grid;
  }
  EXPECT_TRUE(FailsWith([&] { write("doc"); }, {"--format", "doc"}));
}

TEST(TranscriptFormatTest, CuesEndAtSentences) {
  Transcript transcript;
  for (const char* word : {"Ask", "Mr.", "Lee", "at", "3.9.", "Why?", "Go"}) {
    transcript.words.push_back({word, transcript.duration, transcript.duration + 0.2});
    transcript.duration += 0.2;
  }
  const std::string cues = TranscriptFormat::Of(FormatId::kVtt).write("", transcript);
  for (const char* cue : {"0\nAsk Mr. Lee at 3.9.\n", "0\nWhy?\n", "0\nGo\n"})
    EXPECT_NE(cues.find(cue), std::string::npos) << cues;
}

TEST(TranscriptFormatTest, JsonIsOneLineWhateverTheText) {
  Transcript transcript;
  transcript.words = {{"a\"\\,\n\xff", 0.12345, 1, 0.5}, {"é", 1, 2.5}};
  transcript.duration = 3;
  EXPECT_EQ(FormatJsonLine("k\t", transcript),
            R"({"key": "k\t", "text": "a\"\\,\n� é", "words": [)"
            R"({"word": "a\"\\,\n�", "start": 0.123, "end": 1.0, "confidence": 0.5}, )"
            R"({"word": "é", "start": 1.0, "end": 2.5, "confidence": 1.0}], "duration": 3.0})"
            "\n");
  EXPECT_EQ(FormatJsonLine("k", {}), R"({"key": "k", "text": "", "words": []})"
                                     "\n");
}

}  // namespace

}  // namespace hearken
