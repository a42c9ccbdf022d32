#include "text/text-rules.h"

#include "base/strings.h"
#include "support/test-support.h"
#include "text/language.h"
#include "text/punctuation.h"
#include "text/text-breaks.h"

namespace hearken {
namespace {

TEST(TextRules, FollowTheStatedRules) {
  const TextRules rules{.letter_case = CaseRule::kLower};
  EXPECT_EQ(rules.Apply("  “Don’t,” she said—twenty-one\tDOGS’ 'tails'… "),
            "don't she said twenty one dogs tails");
  EXPECT_EQ(rules.Apply("CAFE\u0301\u00A0Ёж, hy\u00ADphen"), "caf\u00E9 ёж hyphen");
  EXPECT_EQ(rules.Apply("<s> yes [door slams] no </s> a < b"), "yes no a b");
  EXPECT_EQ(rules.Apply("$5 or 10%, ʼa ma˥ می\u200Cرود।"), "$5 or 10% ʼa ma˥ می\u200Cرود");
  EXPECT_EQ(rules.Apply("hot \U0001F468\u200D\U0001F4BB \u2764\uFE0F 9℃"), "hot 9℃");
  EXPECT_TRUE(HasDigitOrSign("r&b") && HasDigitOrSign("٣") && !HasDigitOrSign("it's"));
}

TEST(TextRules, CanEachBeSwitchedOff) {
  const std::string text = "E\u0301h, [no]!";
  EXPECT_EQ((TextRules{false, CaseRule::kKeep, false}).Apply(text), text);
  EXPECT_EQ((TextRules{true, CaseRule::kKeep, false}).Apply(text), "\u00C9h, [no]!");
  EXPECT_EQ((TextRules{false, CaseRule::kUpper, true}).Apply(text), "E\u0301H");
}

std::string Apply(std::string_view text, const std::string& language = "",
                  CaseRule letter_case = CaseRule::kLower) {
  return TextRules{.letter_case = letter_case, .language = language}.Apply(text);
}

TEST(TextRules, AStrayBracketCostsNoWord) {
  EXPECT_EQ(Apply("one [two three [laughs] four"), "one two three four");
  EXPECT_EQ(Apply("one [two\n\nthree] four"), "one two three four");
  EXPECT_EQ(Apply("if a < b and c > d, x<y and y>z"), "if a b and c d x y and y z");
  EXPECT_EQ(Apply("[a b c d e f g h i j k l m] n"), "a b c d e f g h i j k l m n");
  EXPECT_EQ(Apply("<font color=\"red\">so</font> be<br>it <door slams>"), "so be it");
}

TEST(TextRules, WordsAreAsTheirLanguageWritesThem) {
  EXPECT_EQ(Apply("ΟΔΟΣ ΣΟΦΟΣ."), "οδος σοφος");
  EXPECT_EQ(Apply("Col·legi a · b"), "col·legi a b");
  EXPECT_EQ(Apply("צה״ל צה\"ל ג׳ \"שלום\""), "צה״ל צה״ל ג׳ שלום");
  EXPECT_EQ(Apply("Ինչո՞ւ"), "ինչու");
  EXPECT_EQ(Apply("IŞIK İzmir", "tur"), "ışık izmir");
  EXPECT_EQ(Apply("ışık izmir", "tr", CaseRule::kUpper), "IŞIK İZMİR");
  EXPECT_EQ(Apply("I saw İzmir"), "i saw izmir");
  EXPECT_EQ(Apply("Straße", "de", CaseRule::kUpper), "STRAßE");
}

TEST(TextRules, ALanguageSpellsNumbers) {
  EXPECT_EQ(Apply("In 1995, 21 of 1,995."), "in 1995 21 of 1 995");
  EXPECT_EQ(Apply("In 1995, 21 of 1,995.", "en"),
            "in nineteen ninety five twenty one of one thousand nine hundred ninety five");
  EXPECT_EQ(Apply("3.9 -4 21st 007 5% B2 1-2", "en"),
            "three point nine minus four twenty first zero zero seven five percent b two one two");
  EXPECT_EQ(Apply("2.0 3.10 .5 1990s", "en"),
            "two point zero three point one zero point five nineteen nineties");
  EXPECT_EQ(Apply("1,00,000", "en"), "one hundred thousand");
  EXPECT_EQ(Apply("10 000", "de"), "zehntausend");
  EXPECT_EQ(Apply("1.º 2ª", "es"), "primero segunda");
  EXPECT_EQ(Apply("<<oui>> <unk> dit-il", "fr"), "oui dit il");
  EXPECT_EQ(Apply("10 000 et 3,5", "fr"), "dix mille et trois virgule cinq");
  EXPECT_EQ(Apply("1.000 und 21", "de"), "eintausend und einundzwanzig");
  EXPECT_EQ(Apply("25 лет, 2 %", "ru"), "двадцать пять лет два процента");
  EXPECT_EQ(Apply("1995'te", "tr"), "bin dokuz yüz doksan beş'te");
  EXPECT_EQ(Apply("42", "zu"), "42");
  EXPECT_TRUE(FailsWith([] { CanonicalLanguage("english"); }, {"--language"}));
  EXPECT_EQ(CanonicalLanguage("POR_br"), "pt-BR");
}

TEST(TextRules, UnspacedScriptsAreSplit) {
  EXPECT_EQ(Apply("今天天气很好。"), "今天 天气 很好");
  EXPECT_EQ(Apply("私はiPhone-Xが好き"), "私 は iphone x が 好き");
  EXPECT_EQ(Apply("ฉันชอบกินข้าว"), "ฉัน ชอบ กิน ข้าว");
  EXPECT_EQ(Apply("안녕하세요 여러분"), "안녕하세요 여러분");
  EXPECT_TRUE(IsWrittenJoined("私", "は") && !IsWrittenJoined("안녕", "여러분") &&
              !IsWrittenJoined("a", "b"));
  EXPECT_EQ(SplitForScoring(std::vector<std::string>{"用iPhone拍", "ok"}),
            (std::vector<std::string>{"用", "iPhone", "拍", "ok"}));
}

TEST(TextRules, TypedWordsKeepAllThatWasTyped) {
  for (const std::string text :
       {"Rubout G-M E/F 3.9", "« Eleven », кто-то ! - [laughs] Yes", "「今日は、雨。」 OK"}) {
    std::string again;
    for (const TypedWord& word : TextRules{.language = "en"}.Split(text)) {
      EXPECT_FALSE(word.words.empty());
      again += (word.follows_space && !again.empty() ? " " : "") + word.typed;
    }
    EXPECT_EQ(again, text);
  }
}

TEST(TextRules, AModelsOwnWordsStay) {
  TextRules rules{.letter_case = CaseRule::kUpper};
  rules.is_model_word = [](std::string_view word) {
    return word == "u.s." || word == "<unk>" || word == "uh-huh";
  };
  EXPECT_EQ(rules.Apply("the u.s. <unk> Coca-Cola [says uh-huh twice]"),
            "THE U.S. <unk> COCA COLA");
}

TEST(SplitText, TakesEverySpace) {
  EXPECT_EQ(SplitText(" a\u00A0b\u3000\u2009é\u202F\u2010 "),
            (std::vector<std::string_view>{"a", "b", "é", "\u2010"}));
}

}  // namespace
}  // namespace hearken
