#include <fmt/format.h>

#include <filesystem>

#include "audio/audio-table.h"
#include "corpus/corpus-audio.h"
#include "io/files.h"
#include "support/test-support.h"

namespace hearken {
namespace {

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

  SpeechCorpus Read(const std::string& name = "") {
    return ReadSpeechCorpus(dir_.Path(name), {.allow_commands = true});
  }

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
  EXPECT_EQ(Read().rules.letter_case, CaseRule::kUpper);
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
  EXPECT_FALSE(corpus.utterances[0].span.end);
  EXPECT_EQ(corpus.utterances[1].span.start, 2);
  EXPECT_EQ(corpus.utterances[1].span.end, 3.5);
  Put("m.json", "{\"audio_filepath\": \"a.wav\", \"text\": \"a\"}\n{\"audio");
  EXPECT_TRUE(FailsWith([&] { Read(); }, {"m.json:2", "one whole object"}));
}

// "start-end" for each utterance.
std::string Spans(const SpeechCorpus& corpus) {
  std::string text;
  for (const CorpusUtterance& u : corpus.utterances)
    text += fmt::format("{:g}-{:g} ", u.span.start, u.span.end.value_or(-1));
  return text;
}

TEST_F(CorpusTest, KnowsTheUsualNamesOfTimes) {
  Put("a.wav");
  for (const char* table :
       {"begin,end\na.wav,x,1,2.5", "start,stop\na.wav,x,1,2.5", "Start (s),End (s)\na.wav,x,1,2.5",
        "start_ms,end_ms\na.wav,x,1000,2500", "onset,offset\na.wav,x,1,2.5",
        "From,To\na.wav,x,0:01,00:00:02.5", "segmentStartTime,Duration [sec]\na.wav,x,1,1.5"}) {
    Put("table.csv", std::string("file,text,") + table);
    EXPECT_EQ(Spans(Read("table.csv")), "1-2.5 ") << table;
  }
}

TEST_F(CorpusTest, AChannelColumnPicksOneSideOfACall) {
  PutAudio("call.wav", {.sample_rate = 2, .channels = 2, .samples = {1, 3, 10, 30}});
  PutAudio("mono.wav", {.sample_rate = 2, .channels = 1, .samples = {5, 7}});
  const auto first_samples = [&](const std::string& name, const std::string& text) {
    Put(name, text);
    std::vector<float> samples;
    for (const CorpusUtterance& utterance : Read(name).utterances)
      samples.push_back(UtteranceReader().Read(utterance).samples.at(0));
    return samples;
  };
  for (const auto& [left, right] : {std::pair("0", "1"), {"1", "2"}, {"A", "B"}, {"left", "R"}}) {
    const std::string table = fmt::format(
        "file,channel,text\ncall.wav,{0},yes\ncall.wav,{1},no\nmono.wav,{1},so\n", left, right);
    EXPECT_EQ(first_samples("table.csv", table), (std::vector<float>{1, 3, 5})) << left;
  }
  EXPECT_EQ(first_samples("m.json", R"({"audio_filepath": "call.wav", "text": "a", "channel": 0})"),
            std::vector<float>{1});
  EXPECT_EQ(first_samples("table.csv", "file,channel,text\ncall.wav,news,yes\n"),
            std::vector<float>{2});
  EXPECT_TRUE(FailsWith([&] { ReadTable("file,channel,text\ncall.wav,1,yes\n"); },
                        {"csv:2", "left or right"}));
  // A count of channels is no choice of one.
  EXPECT_TRUE(FailsWith([&] { ReadTable("file,channel,text\nmono.wav,1,so\ncall.wav,2,yes\n"); },
                        {"csv:3", "left or right"}));
  EXPECT_TRUE(FailsWith([&] { ReadTable("file,channel,text\ncall.wav,A,so\ncall.wav,A,yes\n"); },
                        {"'start' and 'end'"}));
}

TEST_F(CorpusTest, TakesNoOtherColumnForATimeOrForTheText) {
  for (const char* name : {"a.wav", "b.wav"}) Put(name);
  EXPECT_EQ(ReadTable("file,text,from,stop_words\na.wav,one,radio,1\n"), "a/: one");
  EXPECT_EQ(ReadTable("a.wav|one two|ann\nb.wav|three|bo\n"), "a/ann: one two; b/bo: three");
  Put("nemo.json", R"({"audio_filepath": "a.wav", "text": "one", "duration": 1, "orig_start": 7,)"
                   R"( "recording_id": "r", "channel": 0})");
  EXPECT_EQ(Describe(Read("nemo.json")), "a/: one");
}

TEST_F(CorpusTest, AnAmbiguousTableIsAnErrorThatNamesThePlace) {
  for (const char* name : {"a.wav", "b.wav", "c.wav"}) Put(name);
  const auto fails = [&](std::string_view table, std::string_view place, std::string_view cause) {
    return FailsWith([&] { ReadTable(table); }, {place, cause});
  };
  EXPECT_TRUE(fails("path,client_id\na.wav,ann\n", "csv:1", "'client_id'"));
  EXPECT_TRUE(
      fails("file,text,start_sample,end_sample\na.wav,x,0,800\n", "csv:1", "'start_sample'"));
  EXPECT_TRUE(fails("file,text,von,bis\na.wav,x,0,1\na.wav,y,1,2\n", "csv:3", "'start' and 'end'"));
  EXPECT_TRUE(fails("file,text\na.wav,\"one\nb.wav,two\nc.wav,three\"\n", "csv:2", "quote"));
}

TEST_F(CorpusTest, ReadsTheIntervalsOfATextGrid) {
  Put("talk.mp4");
  Put("talk.TextGrid", R"(File type = "ooTextFile"
Object class = "TextGrid"
0 9 <exists> 5 ! Praat's short format; 7 "tiers"
"IntervalTier" "Ann" 0 9 3  0 1 ""  1 4 "Say ""so""
now"  4 9 "[music]"
"IntervalTier" "Bo" 0 9 1  3.5 6e0 "Yes"
"IntervalTier" "silences" 0 9 1  0 9 "sounding"
"TextTier" "events" 0 9 1  2 "bell"
"IntervalTier" "Bo - phones" 0 9 1  0 9 "j")");
  EXPECT_EQ(Describe(Read()), "talk-0001/Ann: say so now; talk-0002/Bo: yes; empty transcript");
  EXPECT_EQ(Spans(Read()), "1-4 3.5-6 ");
  Put("talk.TextGrid",
      R"("ooTextFile" "TextGrid" 0 9 1 "IntervalTier" "words" 0 9 3 1 2 "a" 2 3 "b" 5 6 "c")");
  EXPECT_EQ(Describe(Read()), "talk-0001/: a b; talk-0002/: c");
  Put("talk.TextGrid", R"("ooTextFile" "TextGrid" 0 9 1 "IntervalTier" "words" 0 9 3 1 2 "a")");
  EXPECT_EQ(Describe(Read()), "unreadable transcript");
}

TEST_F(CorpusTest, ReadsSubtitles) {
  Put("a.webm");
  Put("b.mkv");
  Put("a.en.vtt",
      "WEBVTT\nKind: captions\n\nNOTE not\nsaid\n\nintro\n00:01.000 --> 00:02.500 align:start\n"
      "<v Ann>One &amp; <i>two</i>\n\nNOTE nor this\n\n01:00:00.000 --> 01:00:01.000\n- 3 &lt; "
      "4\n");
  Put("b.srt",
      "\xEF\xBB\xBF"
      "1\r\n00:00:01,000 --> 00:00:02,000\r\n{\\an8}<font color=\"red\">Five</font>\r\n6\r\n\r\n"
      "2\r\n00:00:03,000 --> 00:00:04,000\r\nSeven\r\n");
  const CorpusOptions options{.rules = {.language = "en"}};
  const SpeechCorpus corpus = ReadSpeechCorpus(dir_.path(), options);
  EXPECT_EQ(Describe(corpus),
            "a-0001/Ann: one & two; a-0002/: three four; b-0001/: five six; b-0002/: seven; digits "
            "or signs");
  EXPECT_EQ(Spans(corpus), "1-2.5 3600-3601 1-2 3-4 ");
  EXPECT_EQ(ReadSpeechCorpus(dir_.path(), {.joins_cues = true}).utterances.at(1).text,
            "five 6 seven");
  Put("a.fr.vtt", "WEBVTT\n\n00:01.000 --> 00:02.000\nUn\n");
  EXPECT_EQ(Describe(ReadSpeechCorpus(dir_.path(), options)), Describe(corpus));
  EXPECT_EQ(Read().problems.at(0).kind, "unreadable transcript");
}

TEST_F(CorpusTest, DecodesReferencesInSubtitles) {
  Put("a.webm");
  Put("a.vtt", "WEBVTT\n\n00:01.000 --> 00:02.000\nit&#x27;s Caf&eacute; l&rsquo;&#101;au\n");
  EXPECT_EQ(Describe(Read()), "a-0001/: it's café l'eau");
}

TEST_F(CorpusTest, ReadsLhotsesManifests) {
  Put("a.wav");
  const std::string recording =
      R"({"id": "r", "sources": [{"type": "file", "channels": [0, 1], "source": "a.wav"}], "sampling_rate": 8000})";
  const std::string supervision =
      R"({"id": "s1", "recording_id": "r", "start": 1, "duration": 2, "channel": 1, "text": "Hi", "speaker": "ann"})";
  Put("x_recordings_train.jsonl", recording);
  WriteFile(dir_.Path("x_supervisions_train.jsonl.gz"), supervision);
  EXPECT_EQ(Describe(Read()) + Spans(Read()), "s1/ann: hi1-3 ");
  EXPECT_EQ(Read().utterances.at(0).span.channel, 1);
  std::string cut =
      fmt::format(R"({{"id": "c", "start": 10, "supervisions": [{}], "recording": {}}})",
                  supervision, recording);
  Put("cuts.jsonl", cut);
  EXPECT_EQ(Spans(Read("cuts.jsonl")), "11-13 ");
  Put("cuts.jsonl", cut.replace(cut.find("file"), 4, "command"));
  EXPECT_TRUE(FailsWith([&] { ReadSpeechCorpus(dir_.Path("cuts.jsonl"), {}); },
                        {"'a.wav'", "--allow-commands"}));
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

TEST_F(CorpusTest, LeavesOutAnUtteranceThatAKaldiFileGivesTwoValues) {
  Put("wav.scp", "q first |\nq second |\nr same |\nr same |\n");
  Put("segments", "u1 r 0 1\nu2 q 0 1\nu3 r 1 2\nu3 r 5 6\nu4 r 2 3\n");
  Put("text", "u1 a\nu2 b\nu3 c\nu4 d\n");
  Put("utt2spk", "u1 s\nu4 s\nu4 t\n");
  const SpeechCorpus corpus = Read();
  ASSERT_EQ(corpus.utterances.size(), 1);
  EXPECT_EQ(corpus.utterances[0].key, "u1");
  ASSERT_EQ(corpus.problems.size(), 3);
  EXPECT_TRUE(corpus.problems[0].where.ends_with("wav.scp:2"));
  EXPECT_TRUE(corpus.problems[1].where.ends_with("segments:4"));
  EXPECT_TRUE(corpus.problems[2].where.ends_with("utt2spk:3"));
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
