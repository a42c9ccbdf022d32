#include <fmt/ranges.h>

#include "base/random.h"
#include "base/strings.h"
#include "io/files.h"
#include "recognizer/graphs/graph-build.h"
#include "report/figures.h"
#include "report/history.h"
#include "report/page.h"
#include "report/recording-parts.h"
#include "report/statistics.h"
#include "support/test-support.h"

namespace hearken {
namespace {

constexpr std::string_view kLetters = "_|abcd";

// "ab" is likely, "ac" as unlikely as e^-9.2, and "dd" and "abcd" are in between.
constexpr std::string_view kUnigram =
    "\\data\\\nngram 1=6\n\n\\1-grams:\n-99 <s>\n-0.5 </s>\n-0.5 ab\n-4 ac\n-1 dd\n-1 abcd\n\n"
    "\\end\\\n";

// Each of `frames` names one token with 0.99, or two with 0.7 and 0.29.
Matrix Plant(std::string_view frames) {
  const std::vector<std::string_view> rows = SplitWords(frames);
  Matrix scores(static_cast<int>(rows.size()), kLetters.size());
  std::ranges::fill(scores.values(), -20);
  for (int frame = 0; frame < scores.rows(); ++frame) {
    const std::string_view row = rows[frame];
    scores.Row(frame)[kLetters.find(row[0])] = std::log(row.size() == 1 ? 0.99F : 0.7F);
    if (row.size() == 2) scores.Row(frame)[kLetters.find(row[1])] = std::log(0.29F);
  }
  return scores;
}

class Causes : public testing::Test {
 protected:
  Causes() {
    graph_.tokens = dir_.Write("tokens.txt", "<blk>\n|\na\nb\nc\nd\n");
    graph_.lm = dir_.Write("lm.arpa", kUnigram);
    settings_.lm_weight = 1;
  }

  Outcome Analyze(std::string_view reference, std::string_view frames) {
    BuildGraphDirectory(graph_, dir_.Path("graph"));
    const GraphDirectory graph(dir_.Path("graph"));
    const std::vector<std::string_view> words = SplitWords(reference);
    const std::array chunks{ScoreChunk{Plant(frames)}};
    return ErrorAnalyzer(graph, settings_)
        .Analyze({words.begin(), words.end()},
                 SegmentSearch(graph, settings_, nullptr).Decode(chunks), chunks);
  }

  void Expect(std::string_view reference, std::string_view frames, Cause cause,
              std::string_view evidence) {
    const Diagnosis found = Analyze(reference, frames).diagnosis.value_or(Diagnosis{{}, "right"});
    EXPECT_EQ(found.cause, cause) << reference;
    EXPECT_NE(found.evidence.find(evidence), std::string::npos) << found.evidence;
  }

  TempDir dir_;
  GraphBuildOptions graph_;
  DecoderSettings settings_;
};

TEST_F(Causes, ARightUtteranceHasNoneInEitherLetterCase) {
  const Outcome outcome = Analyze("AB dd", "a b | d _ d");
  EXPECT_EQ(outcome.errors(), 0);
  EXPECT_EQ(outcome.reference_length(), 2);
  EXPECT_FALSE(outcome.diagnosis);
}

TEST_F(Causes, Vocabulary) { Expect("ab ad", "a b | a d", Cause::kVocabulary, "lacks ad."); }

TEST_F(Causes, AWordThatOnlyTheLexiconHasIsNotInTheVocabulary) {
  graph_.lexicon = dir_.Write("lexicon.txt", "ab a b\nad a d\nac a c\ndd d d\nabcd a b c d\n");
  Expect("ad", "a d", Cause::kVocabulary, "lacks ad.");
}

// log(0.7 / 0.29) is 0.88, and 3.5 log(10) is 8.06.
TEST_F(Causes, LanguageModel) {
  Expect("ac", "a cb", Cause::kLanguageModel, "0.9 better on sound, and 8.1 worse on language");
  settings_.lm_weight = 0.5;
  Expect("ac", "a cb", Cause::kLanguageModel, "0.9 better on sound, and 4.0 worse on language");
  settings_.lm_weight = 0.1;
  EXPECT_EQ(Analyze("ac", "a cb").errors(), 0);
}

TEST_F(Causes, HomophonesAreTheLanguageModels) {
  graph_.lexicon = dir_.Write("lexicon.txt", "ab a b\nac a b\ndd d d\nabcd a b c d\n");
  Expect("ac", "a b", Cause::kLanguageModel, "the same on sound");
}

TEST_F(Causes, AGrammarMayForbidTheReference) {
  graph_.lm.clear();
  graph_.phrases = dir_.Write("phrases.txt", "ab dd\nac\n");
  Expect("dd ab", "d _ d | a b", Cause::kLanguageModel, "does not allow");
}

TEST_F(Causes, Acoustics) {
  Expect("ab", "a c", Cause::kAcoustics, "20.0 worse on sound, and 8.1 better on language");
  Expect("abcd abcd", "a b _", Cause::kAcoustics, "too short");
}

// The first frame favours d, but only abcd fits the third.
TEST_F(Causes, ASearchErrorGoesWithAWiderBeam) {
  EXPECT_EQ(Analyze("abcd", "da _b c d").errors(), 0);
  settings_.beam = 0.2;
  Expect("abcd", "da _b c d", Cause::kSearch, "the search lost it");
}

TEST_F(Causes, AnUnknownWordThatWasSpelledRightlyIsNotBlamed) {
  settings_.unknown_words = true;
  settings_.beam = 30;
  EXPECT_EQ(Analyze("dcb ab", "d c b | a b").errors(), 0);
  Expect("dcb ab", "d c b | d _ d", Cause::kAcoustics, "worse on sound");
  Expect("ac dcb", "a cb | d c b", Cause::kLanguageModel, "0.9 better on sound");
  Expect("dcb ab", "d c a | a b", Cause::kVocabulary, "lacks dcb.");
}

TEST_F(Causes, WithoutALexiconTheTokensAreForced) {
  graph_.lexicon_free = true;
  graph_.lm = dir_.Write("lm.arpa",
                         "\\data\\\nngram 1=7\n\n\\1-grams:\n-99 <s>\n-1 </s>\n-1 |\n-1 a\n-1 b\n"
                         "-4 c\n-1 d\n\n\\end\\\n");
  Expect("d ac", "d | a cb", Cause::kLanguageModel, "0.9 better on sound, and 6.9 worse");
  Expect("d ad", "d | a b", Cause::kAcoustics, "20.0 worse on sound");
  Expect("ax", "a b", Cause::kVocabulary, "lacks ax.");
}

class Parts : public Causes {
 protected:
  // Gives "start reference/result" for each part. The chunks start a second apart.
  std::vector<std::string> Split(std::string_view reference,
                                 const std::vector<std::string>& chunks) {
    BuildGraphDirectory(graph_, dir_.Path("graph"));
    const GraphDirectory graph(dir_.Path("graph"));
    settings_.frame_shift = 0.1;
    std::vector<ScoreChunk> scores;
    scores.reserve(chunks.size());
    for (const std::string& frames : chunks)
      scores.push_back({Plant(frames), 10 * std::ssize(scores)});
    const std::vector<std::string_view> words = SplitWords(reference);
    std::vector<std::string> found;
    for (const RecordingPart& part : SplitRecording(
             graph, settings_, std::vector<std::string>(words.begin(), words.end()), scores))
      found.push_back(fmt::format("{:.1f} {}/{}", part.start, fmt::join(part.reference, " "),
                                  part.transcript.Text()));
    return found;
  }
};

using Texts = std::vector<std::string>;

TEST_F(Parts, EndAtThePausesBetweenRightWords) {
  EXPECT_EQ(Split("ab dd ac ab", {"a b", "d _ d _", "a b", "a b"}),
            (Texts{"0.0 ab/ab", "0.6 dd ac ab/dd ab ab"}));
  EXPECT_EQ(Split("ab dd", {"_ _", "a b", "_ _", "d _ d", "_ _"}),
            (Texts{"0.0 ab/ab", "1.6 dd/dd"}));
  EXPECT_EQ(Split("ab dd", {}), Texts{"0.0 ab dd/"});
}

TEST_F(Parts, StayShortWhereEveryWordIsWrong) {
  const Texts parts = Split(fmt::format("{}", fmt::join(Texts(50, "dd"), " ")), Texts(50, "a b"));
  ASSERT_EQ(parts.size(), 2U);
  EXPECT_EQ(parts[1], fmt::format("29.6 {}/{}", fmt::join(Texts(20, "dd"), " "),
                                  fmt::join(Texts(20, "ab"), " ")));
}

TEST_F(Parts, AreTheSentencesOfAGrammar) {
  graph_.lm.clear();
  graph_.phrases = dir_.Write("phrases.txt", "ab\ndd\nac\n");
  EXPECT_EQ(Split("ab ac dd", {"a b", "_ _", "d _ d"}),
            (Texts{"0.0 ab/ab", "0.6 ac/", "1.6 dd/dd"}));
}

// Ten words each, of which up to four are wrong.
std::vector<Outcome> MakeOutcomes(int count) {
  Random random(1);
  std::vector<Outcome> outcomes(count);
  for (int i = 0; i < count; ++i) {
    Outcome& outcome = outcomes[i];
    outcome.key = fmt::format("speaker-utterance-{:05}", i);
    outcome.speaker = fmt::format("s{}", i % 2000);
    outcome.words.assign(10, {Edit::kCorrect, "word", "word"});
    for (int wrong = random.Below(5); wrong > 0; --wrong) {
      outcome.words[wrong] = {Edit::kSubstitution, fmt::format("w{}", random.Below(5000)), "x"};
      outcome.diagnosis = {static_cast<Cause>(i % 4), "Why."};
    }
  }
  return outcomes;
}

TEST(Statistics, TheBootstrapAgreesWithTheCentralLimitTheorem) {
  const std::vector<Outcome> outcomes = MakeOutcomes(800);
  Score score;
  for (const Outcome& outcome : outcomes) AddOutcome(outcome, score);
  // Rates uniform on 0, 10, ... 40 have a variance of 200.
  const double reach = 1.96 * std::sqrt(200.0 / 800);
  const Interval interval = BootstrapErrorRate(outcomes);
  EXPECT_NEAR(interval.low, ErrorRate(score) - reach, 0.1);
  EXPECT_NEAR(interval.high, ErrorRate(score) + reach, 0.1);
}

TEST(Statistics, RanksSpeakersConfusionsAndUtterances) {
  const AlignedWord right{Edit::kCorrect, "a", "a"};
  const AlignedWord swap{Edit::kSubstitution, "m", "n"};
  const std::vector<Outcome> outcomes{
      {"0", "ann", 1, {right, right, swap}, {}},
      {"1", "ann", 1, {right}, {}},
      {"2", "bo", 1, {{Edit::kSubstitution, "b", "p"}, swap, {Edit::kInsertion, "", "x"}}, {}},
      {"3", "cy", 1, {{Edit::kDeletion, "y", ""}}, {}}};
  EXPECT_EQ(RankWorst(outcomes), (std::vector<size_t>{2, 3, 0}));
  std::string text;
  for (const auto& [name, score] : ScoreSpeakers(outcomes)) {
    text += fmt::format("{} {:g}, ", name, ErrorRate(score));
  }
  for (const auto& [said, heard, count] : CountConfusions(outcomes, Edit::kSubstitution)) {
    text += fmt::format("{}>{} {}, ", said, heard, count);
  }
  EXPECT_EQ(text, "bo 150, cy 100, ann 25, m>n 2, b>p 1, ");
}

TEST(Page, StaysSmallAndNamesEveryWrongUtterance) {
  ReportFindings findings;
  findings.outcomes = MakeOutcomes(10000);
  findings.worst = 20;
  const std::string page = FormatPage(findings);
  EXPECT_LT(page.size(), 500000);
  size_t named = 0;
  for (size_t at = 0; (at = page.find("/10\n", at + 1)) != std::string::npos;) ++named;
  EXPECT_EQ(named, RankWorst(findings.outcomes).size());
}

TEST(Markup, EscapesTextButNotMarkup) {
  const Markup inner = Markup().Add("<b>{}</b>", "<'{}'>");
  EXPECT_EQ(Markup().Add("<p>{}{}{:.1f}", inner, std::string("\"&é\xFF\x01"), 0.25 + 1).text(),
            "<p><b>&#60;&#39;{}&#39;&#62;</b>&#34;&#38;é\uFFFD\uFFFD1.2");
}

TEST(Figures, CurvesSurviveOneEpochAndZeros) {
  for (const CurvePoint point : {CurvePoint{1, 0, 0}, {7, 100, 100}, {1, 1e30, -1}}) {
    const std::string svg = DrawCurves("x", {&point, 1}, point.epoch).text();
    EXPECT_EQ(svg.find("nan"), std::string::npos) << svg;
    EXPECT_EQ(svg.find("inf"), std::string::npos) << svg;
    EXPECT_NE(svg.find("<circle"), std::string::npos);
  }
}

TEST(Figures, CurvesAreLogarithmic) {
  const std::array points{CurvePoint{1, 100, 100}, CurvePoint{2, 10, 100}, CurvePoint{3, 1, 100}};
  EXPECT_NE(DrawCurves("x", points, 1).text().find("38.0,10.0 223.0,90.0 408.0,170.0"),
            std::string::npos);
}

TEST(History, ReadsTheLogsOfEesensScriptsWithOneJobOrMany) {
  const TempDir dir;
  MakeDirectories(dir.Path("log"));
  const TimeSpent time{1, 2, 3, 4, 5};
  const std::string summary = "tool: 9 frames/s on CPU: " + time.Summary() + "\n";
  dir.Write("log/tr.iter2.log", summary + "TOKEN_ACCURACY >> -5% <<\n");
  dir.Write("log/cv.iter2.log", summary + "TOKEN_ACCURACY >> 60.5% <<\n");
  dir.Write("log/tr.iter10.1.log", "TOTAL TOKEN_ACCURACY >> 90% <<\nTOKEN_ACCURACY >> 1% <<\n");
  dir.Write("log/cv.iter10.1.log", "TOTAL TOKEN_ACCURACY >> 80% <<\nTOKEN_ACCURACY >> 1% <<\n");
  dir.Write("log/cv.iter11.log", "killed\n");
  std::string text;
  for (const EpochRecord& row : ReadHistory(dir.path())) {
    text += fmt::format("{}: {:g} {:g} {:g} {:g}; ", row.epoch, row.train_error, row.valid_error,
                        row.time.backward, row.validation_seconds);
  }
  EXPECT_EQ(text, "2: 105 39.5 4 6; 10: 10 20 0 0; ");
}

TEST(History, NamesTheFaultInARecord) {
  const TempDir dir;
  WriteEpochRecords({{1, 1, 2, 3, 4}}, dir.path());
  dir.Write("epochs.tsv", dir.Read("epochs.tsv") + "2\t1\t2\n");
  EXPECT_TRUE(FailsWith([&] { ReadHistory(dir.path()); }, {"epochs.tsv:4", "ten numbers"}));
  dir.Write("epochs.tsv", "# format-version=2\n");
  EXPECT_TRUE(FailsWith([&] { ReadHistory(dir.path()); }, {"epochs.tsv:1", "newer"}));
}

}  // namespace
}  // namespace hearken
