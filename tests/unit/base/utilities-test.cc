#include <cmath>

#include "base/random.h"
#include "base/strings.h"
#include "base/tally.h"
#include "support/test-support.h"

namespace hearken {
namespace {

using Words = std::vector<std::string_view>;

TEST(StringsTest, SplitsOnAsciiSpaceOnly) {
  EXPECT_EQ(SplitWords(" voilà\tÅ \r\n"), (Words{"voilà", "Å"}));  // Bytes 0xA0 and 0x85.
  EXPECT_EQ(Split(",a,", ','), (Words{"", "a", ""}));
  EXPECT_EQ(Trim("\t a b \r"), "a b");
}

TEST(StringsTest, ParsesWholeNumbersOnly) {
  EXPECT_EQ(ParseNumber<int>("+7"), 7);
  EXPECT_EQ(ParseNumber<float>("1e-60"), 0.0F);
  EXPECT_EQ(ParseNumber<float>("-inf"), -INFINITY);
  for (const char* text : {"", "1x", " 1", "+-1", "2147483648", "1.0"}) {
    EXPECT_FALSE(ParseNumber<int>(text)) << text;
  }
  EXPECT_FALSE(ParseNumber<float>("1e60"));
  EXPECT_FALSE(ParseNumber<float>("1,5"));
}

TEST(StringsTest, KnowsValidUtf8) {
  EXPECT_EQ(Utf8CharacterLength("яa"), 2);
  EXPECT_EQ(Utf8CharacterLength("\xF0\x9F\x98\x80"), 4);
  for (const char* text : {"\xC0\x80", "\xED\xA0\x80", "\xF4\x90\x80\x80", "\xE2\x82", "\x80"}) {
    EXPECT_EQ(Utf8CharacterLength(text), 0) << Printable(text);
  }
}

TEST(StringsTest, MakesTextFitForMessagesAndShells) {
  EXPECT_EQ(Printable("я\x1B\xFF"), "я\\x1B\\xFF");
  EXPECT_EQ(Printable(std::string(500, 'a')), std::string(80, 'a') + "...");
  EXPECT_EQ(ShellQuote("a/b.c"), "a/b.c");
  EXPECT_EQ(ShellQuote(""), "''");
  EXPECT_EQ(ShellQuote("it's $x"), "'it'\\''s $x'");
}

TEST(RandomTest, IsSplitMix64) {
  Random random(0);  // Scramble(0) is 0, so this is the published stream for seed 0.
  EXPECT_EQ(random.Next(), 0xE220A8397B1DCDAF);
  EXPECT_EQ(random.Next(), 0x6E789E6AA1B965F4);
}

TEST(RandomTest, DerivedSeedsDependOnEveryPartAndItsPlace) {
  EXPECT_NE(DeriveSeed(1, 2), DeriveSeed(2, 1));
  EXPECT_NE(DeriveSeed(1, "ab"), DeriveSeed(1, "ba"));
  EXPECT_NE(DeriveSeed(1, "ab"), DeriveSeed(2, "ab"));
}

TEST(RandomTest, BelowIsEven) {
  Random random(1);
  std::vector<int> counts(5);
  for (int i = 0; i < 10000; ++i) ++counts.at(random.Below(5));
  for (const int count : counts) EXPECT_NEAR(count, 2000, 160);
}

TEST(TallyTest, ClosesOutputsOnlyIfSomethingWasDone) {
  struct {
    void Close() { closed = true; }
    bool closed = false;
  } output;
  Tally tally("lattice");
  EXPECT_TRUE(FailsWith([&] { tally.Finish(output); }, {"no lattices"}));
  testing::internal::CaptureStderr();
  tally.Skip("u1", "it is empty");
  EXPECT_TRUE(FailsWith([&] { tally.Finish(output); }, {"1 skipped"}));
  EXPECT_FALSE(output.closed);
  tally.Done();
  tally.Finish(output);
  EXPECT_TRUE(output.closed);
  const std::string log = testing::internal::GetCapturedStderr();
  EXPECT_NE(log.find("skipping lattice u1: it is empty"), std::string::npos);
  EXPECT_NE(log.find("done 1 lattice, skipped 1"), std::string::npos);
}

}  // namespace
}  // namespace hearken
