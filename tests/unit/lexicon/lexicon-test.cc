#include "lexicon/lexicon.h"

#include <cmath>

#include "support/test-support.h"

namespace hearken {
namespace {

Lexicon Parse(const std::string& text, const LexiconFormat& format = {}) {
  LineReader reader(Input::FromBytes(text, "lexicon.txt"));
  return ReadLexicon(reader, format);
}

std::string Names(const Lexicon& lexicon) { return FormatLexicon(lexicon, UnitStyle::kNames); }

TEST(Lexicon, NumbersWordsAndUnitsInByteOrderAndKeepsTheOrderOfEntries) {
  const Lexicon lexicon = Parse("to T UW\r\nat\tAE  T\nto T AH\nto T UW\n", {.space_unit = "_"});
  EXPECT_EQ(FormatLexicon(lexicon, UnitStyle::kNumbers), "to 3 4\nat 1 3\nto 3 2\n");
  EXPECT_EQ(lexicon.entries.words, (std::vector{2, 1, 2}));
  EXPECT_EQ(lexicon.units.Find("_"), 5);
}

TEST(Lexicon, UnderstandsCmudict) {
  EXPECT_EQ(Names(Parse(";;; note\nA  AH\nA(2)  EY # the letter\n;SEMI  S\n(1)  W\n")),
            "A AH\nA EY\n;SEMI S\n(1) W\n");
}

TEST(Lexicon, CmudictMarksMayBeUnits) {
  const std::string text = "c# c #\nf(2) f ( 2 )\n";
  EXPECT_EQ(Names(Parse(text)), text);
}

TEST(Lexicon, ProbabilitiesBecomeCosts) {
  const Lexicon lexicon = Parse("a 1.0 A\na 0.1 B\na 0.25 B\n", {.has_probabilities = true});
  ASSERT_EQ(lexicon.entries.size(), 2);
  EXPECT_EQ(lexicon.entries.costs[0], 0);
  EXPECT_FLOAT_EQ(lexicon.entries.costs[1], std::log(4));
  for (const std::string probability : {"0", "1.5", "nan", "0,5", "A"}) {
    EXPECT_TRUE(FailsWith([&] { Parse("word " + probability + " A", {.has_probabilities = true}); },
                          {"lexicon.txt:1", "word", probability}));
  }
}

TEST(Lexicon, ErrorsNameTheLineAndTheCause) {
  SymbolTable units;
  units.Add("A", 1);
  EXPECT_TRUE(FailsWith([] { Parse("no,N OW\nyes,Y EH S\n", {}); }, {"lexicon.txt", "CSV"}));
  EXPECT_TRUE(FailsWith([&] { Parse("a A\nzoo Z\n", {.units = &units}); }, {":2", "zoo", "Z"}));
  EXPECT_TRUE(FailsWith([&] { Parse("a A", {.units = &units, .space_unit = "_"}); }, {"space"}));
  EXPECT_TRUE(FailsWith([] { Parse("a A\ntot\n"); }, {":2", "tot"}));
  EXPECT_TRUE(FailsWith([] { Parse("#0 A\n"); }, {":1", "#0"}));
  EXPECT_TRUE(FailsWith([] { Parse("a A #1\n"); }, {":1", "#1"}));
  EXPECT_TRUE(FailsWith([] { Parse("a <blk>\n"); }, {":1", "<blk>"}));
  EXPECT_TRUE(FailsWith([] { Parse("\n"); }, {"no words"}));
  EXPECT_TRUE(FailsWith([] { SpellWords({std::string(1001, 'a')}, ""); }, {"1001", "limit"}));
}

TEST(Lexicon, UnitIdsRunFromOne) {
  const TempDir dir;
  EXPECT_EQ(ReadUnits(dir.Write("units.txt", "B 2\nA 1\n")).Symbol(2), "B");
  EXPECT_TRUE(FailsWith([&] { ReadUnits(dir.Write("units.txt", "A 0\nB 1\n")); }, {"from 1"}));
  EXPECT_TRUE(FailsWith([&] { ReadUnits(dir.Write("units.txt", "A 1\nB 3\n")); }, {"id 2"}));
}

TEST(Lexicon, SpellsWithUtf8Characters) {
  EXPECT_EQ(Names(SpellWords({"<UNK>", "a<b", "ёж", "語𝄞"}, "<SPACE>")),
            "<SPACE> <SPACE>\n<UNK> <UNK>\na<b a < b\nёж ё ж\n語𝄞 語 𝄞\n");
  EXPECT_EQ(Names(SpellWords({"ab"}, "")), "ab a b\n");
}

TEST(ReadLexicon, TellsProbabilitiesFromPhonesNamedWithDigits) {
  const auto read = [](const std::string& text) {
    LineReader lines(Input::FromBytes(text, "lexicon"));
    return FormatLexicon(ReadLexicon(lines, {}), UnitStyle::kNames, true);
  };
  EXPECT_EQ(read("eux 2\nheure 9 R\nyn 1 n\n"), "eux\t1.0 2\nheure\t1.0 9 R\nyn\t1.0 1 n\n");
  EXPECT_EQ(read("eux\t0.5\t0.1\t1.2\t1\t2\nheure 0.25 9 R\n<unk>\tspn\nyn\t1\t1 n\n"),
            "eux\t0.5 2\nheure\t0.25 9 R\n<unk>\t1.0 spn\nyn\t1.0 1 n\n");
  EXPECT_EQ(read("a 1 x\nb 1 y\nc 1 2 z\n"), "a\t1.0 x\nb\t1.0 y\nc\t1.0 2 z\n");
  EXPECT_EQ(read("<eps>\t1.0\t0.0\t0.0\t0.0\tsil\na\tx\n"), "a\t1.0 x\n");
}

}  // namespace
}  // namespace hearken
