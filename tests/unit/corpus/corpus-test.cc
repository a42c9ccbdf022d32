#include <fmt/format.h>

#include <filesystem>

#include "corpus/corpus-audio.h"
#include "io/files.h"
#include "support/test-support.h"

namespace hearken {
namespace {

TEST(TextRules, FollowTheStatedRules) {
  const TextRules rules{.letter_case = "lower"};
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
  EXPECT_EQ((TextRules{false, "keep", false}).Apply(text), text);
  EXPECT_EQ((TextRules{true, "keep", false}).Apply(text), "\u00C9h, [no]!");
  EXPECT_EQ((TextRules{false, "upper", true}).Apply(text), "E\u0301H");
}

class CorpusTest : public testing::Test {
 protected:
  void Put(const std::string& name, std::string_view bytes = "x") {
    MakeDirectories(std::filesystem::path(dir_.Path(name)).parent_path());
    dir_.Write(name, bytes);
  }

  void PutAudio(const std::string& name, const Audio& audio) {
    WriteObject(dir_.Path(name), true, audio);
  }

  // "key/speaker: text" for each utterance, and then the kind of each problem.
  static std::string Describe(const SpeechCorpus& corpus) {
    std::vector<std::string> parts;
    for (const CorpusUtterance& u : corpus.utterances) {
      parts.push_back(fmt::format("{}/{}: {}", u.key, u.speaker, u.text));
    }
    for (const CorpusProblem& problem : corpus.problems) parts.push_back(problem.kind);
    return fmt::format("{}", fmt::join(parts, "; "));
  }

  SpeechCorpus Read(const std::string& name = "") { return ReadSpeechCorpus(dir_.Path(name), {}); }

  std::string ReadTable(std::string_view bytes) {
    Put("table.csv", bytes);
    return Describe(Read("table.csv"));
  }

  TempDir dir_;
};

TEST_F(CorpusTest, ReadsAFolderTree) {
  for (const char* name : {"ann/1.wav", "bo b/1.FLAC", "ann/it's \"a\".mp3", "ann/mute.wav",
                           "ann/._1.wav", "ann/blank.wav", "ann/latin.wav"}) {
    Put(name);
  }
  Put("ann/1.txt", "\xEF\xBB\xBFOne,\r\ntwo.\r\n");
  Put("bo b/1.lab", "Room 3");
  Put("ann/it's \"a\".txt", "Four");
  Put("ann/blank.txt", "...");
  Put("ann/latin.txt", "caf\xE9");
  Put("ann/lost.txt", "Five");
  std::filesystem::create_directory_symlink("..", dir_.Path("ann/loop"));
  EXPECT_EQ(Describe(Read()),
            "ann-1/ann: one two; bo_b-1/bo_b: room 3; it's_\"a\"/ann: four; unreadable transcript; "
            "missing transcript; missing audio; empty transcript; digits or signs");
}

TEST_F(CorpusTest, KeepsKeysApartWhenFoldersShareANameToo) {
  for (const std::string stem : {"a/s/x", "b/s/x", "s-x-0001"}) {
    Put(stem + ".wav");
    Put(stem + ".txt", stem.substr(0, 1));
  }
  EXPECT_EQ(Describe(Read()), "s-x-0001/: s; s-x-0002/a_s: a; s-x-0003/b_s: b");
}

TEST_F(CorpusTest, ReadsLibriSpeechAndKeepsItsCapitals) {
  Put("19/198/19-198-0000.flac");
  Put("19/198/19-198.trans.txt", "19-198-0000 IT'S HERE\n19-198-0001 GONE\n");
  Put("README.TXT");
  EXPECT_EQ(Describe(Read()), "19-198-0000/19: IT'S HERE; missing audio");
  EXPECT_EQ(Read().rules.letter_case, "upper");
}

TEST_F(CorpusTest, ReadsCommonVoiceWithItsBareQuotes) {
  for (const char* name : {"clips/a.mp3", "clips/b.mp3", "train.tsv"}) Put(name);
  Put("validated.tsv",
      "client_id\tpath\tsentence_id\tsentence\tup_votes\n"
      "c1\ta.mp3\t7f\t\"Go, he said\t2\nc2\tb.mp3\t8e\tI am going\"\t2\n");
  EXPECT_EQ(Describe(Read()), "a/c1: go he said; b/c2: i am going");
}

TEST_F(CorpusTest, ReadsLjSpeech) {
  Put("wavs/LJ1.wav");
  Put("wavs/LJ2.wav");
  Put("metadata.csv", "LJ0|x|x\nLJ1|In 1455, \"a\"; b|In fourteen, \"a\"; b\nLJ2|\"So|\"So\n");
  EXPECT_EQ(Describe(Read()), "LJ1/: in fourteen a b; LJ2/: so; missing audio");
}

TEST_F(CorpusTest, ReadsWhatSpreadsheetsSave) {
  Put("a.wav");
  Put("sub/b.wav");
  const std::string both = "a/: yes no; b/: say so";
  EXPECT_EQ(ReadTable("My words;;\r\n;;\r\nNo.;File Name;Text\r\n1;a.wav;\"Yes;\nno\"\r\n;;\r\n"
                      "2;sub\\b.wav;\"Say \"\"so\"\"\"\r\n"),
            both);
  EXPECT_EQ(ReadTable("file,text\na,Yes, no\nsub/b.wav, \"Say, so\" ,,"), both);
  EXPECT_EQ(ReadTable("a.wav,Yes, no\nsub/b.wav,Say so\n"), both);
  EXPECT_EQ(ReadTable("Yes no\ta.wav\rSay so\tsub/b.wav\r"), both);
  EXPECT_EQ(ReadTable("text,file\nYes, no,a.wav\n"), "malformed row");
  EXPECT_TRUE(FailsWith([&] { ReadTable("x;y;z\na.wav;ann;yes\n"); }, {"'file' and 'text'"}));
  EXPECT_TRUE(FailsWith([&] { ReadTable("file,text\na.wav,caf\xE9\n"); }, {"csv:2", "UTF-8"}));
}

TEST_F(CorpusTest, ReadsJsonLinesWithSpans) {
  Put("a.wav");
  Put("m.json", R"({"audio_filepath": "a.wav", "duration": 0.5, "text": "Caf\u00e9", "speaker": 7}
{"audio_filepath": "a.wav", "offset": 2, "duration": 1.5, "text": "two"}
{"audio_filepath": "a.wav", "offset": -1, "text": "three"}
{"audio_filepath": "touch x |", "text": "four"}
{"text": "five"})");
  const SpeechCorpus corpus = Read();
  ASSERT_EQ(Describe(corpus),
            "a-0001/7: café; a-0002/: two; bad times; missing audio; malformed row");
  EXPECT_FALSE(corpus.utterances[0].end);
  EXPECT_EQ(corpus.utterances[1].start, 2);
  EXPECT_EQ(corpus.utterances[1].end, 3.5);
  Put("m.json", "{\"audio_filepath\": \"a.wav\", \"text\": \"a\"}\n{\"audio");
  EXPECT_TRUE(FailsWith([&] { Read(); }, {"m.json:2", "one whole object"}));
}

TEST_F(CorpusTest, CutsAKaldiDirectorysSegmentsAndMixesChannels) {
  PutAudio("r.wav", {.sample_rate = 2, .channels = 2, .samples = {1, 3, 10, 30, 100, 300, 5, 7}});
  Put("wav.scp", "r cat '" + dir_.Path("r.wav") + "' |\n");
  Put("segments", "u1 r 0.5 1.5\nu2 r 1 -1 1\nu3 r 1 9\nu4 q 0 1\nu5 r 0 1\n");
  Put("text", "u1 a\nu2 b\nu3 c\nu4 d\n");
  Put("utt2spk", "u1 s\nu2 u2\n");
  const SpeechCorpus corpus = Read();
  ASSERT_EQ(Describe(corpus), "u1/s: a; u2/: b; u3/: c; missing audio; missing transcript");
  UtteranceReader reader;
  EXPECT_EQ(reader.Read(corpus.utterances[0]).samples, (std::vector<float>{20, 200}));
  EXPECT_EQ(reader.Read(corpus.utterances[1]).samples, (std::vector<float>{300, 7}));
  EXPECT_TRUE(FailsWith([&] { reader.Read(corpus.utterances[2]); }, {"lasts 2 s"}));
}

TEST_F(CorpusTest, SurveyLeavesOutBadAudioAndCopies) {
  PutAudio("a.wav", {.sample_rate = 8, .samples = {1, 2, 3, 4}});
  PutAudio("b.wav", {.sample_rate = 8, .samples = {1, 2, 3, 4}});
  PutAudio("c.wav", {.sample_rate = 8, .samples = {0, 0}});
  Put("d.wav", "");
  for (const char* name : {"a.txt", "b.txt", "c.txt", "d.txt"}) Put(name);
  SpeechCorpus corpus = Read();
  ThreadPool pool(2);
  const std::vector<AudioFacts> facts = SurveyAudio(corpus, pool);
  ASSERT_EQ(Describe(corpus), "a/: x; duplicate audio; empty audio; unreadable audio");
  EXPECT_EQ(facts.at(0).seconds, 0.5);
}

}  // namespace
}  // namespace hearken
