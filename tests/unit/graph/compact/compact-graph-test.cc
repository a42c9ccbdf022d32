#include <cmath>
#include <string>
#include <vector>

#include "graph/compact/compact-export.h"
#include "graph/compact/compact-sources.h"
#include "graph/fst/decoding-graph.h"
#include "graph/fst/lang-directory.h"
#include "search/compact-fixture.h"

namespace hearken::compact_test {
namespace {

TEST_F(CompactTest, GivesTheWordsAndCostsOfTheExactTlg) {
  for (int seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    LangOptions lang;
    lang.dictionary_type = seed % 2 == 0 ? DictionaryType::kPhones : DictionaryType::kCharacters;
    lang.space_unit = "|";
    WriteLangDirectory(MakeLexicon(RandomLexicon(random), true), lang, dir_.Path("lang"));
    const std::string arpa = RandomNgrams(random, 1 + seed / 2 % 4).Arpa();
    LineReader lines = Lines(arpa);
    const Transducer tlg =
        MakeDecodingGraph(ReadLangDirectory(dir_.Path("lang")), ReadArpa(lines)).tlg;

    CompactGraphOptions options;
    const Lexicon lexicon = ReadLangLexicon(dir_.Path("lang"), options);
    Build(lexicon, Lines(arpa), options);
    ExpectSameAs(tlg, RandomMatrix(1 + seed % 17, 5, seed, 4));
    EXPECT_EQ(report_.words_without_spelling, std::vector<std::string>{"w6"});
    EXPECT_EQ(report_.words_without_cost, std::vector<std::string>{"w5"});
  }
}

TEST_F(CompactTest, ExportsTheSamePaths) {
  for (int seed = 0; seed < 24; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const Lexicon lexicon = MakeLexicon(RandomLexicon(random), true);
    if (seed % 2 == 0) {
      Build(lexicon, Lines(RandomNgrams(random, 3).Arpa()), Separator(seed % 3));
    } else {
      Build(lexicon, RandomGrammar(random, lexicon), Separator(seed % 3));
    }
    ExpectSameAs(ExpandToTlg(*graph_), RandomMatrix(12, 5, seed, 4));
  }
}

TEST_F(CompactTest, ThousandsOfPiecesCostNoQuadraticGraph) {
  const auto build = [&](int pieces, int words) {
    Random random(pieces);
    std::string text;
    std::string arpa =
        fmt::format("\\data\\\nngram 1={}\n\\1-grams:\n-9 <s>\n-1 </s>\n", words + 2);
    for (int word = 0; word < words; ++word) {
      text += fmt::format("w{} p{}", word, word % pieces);
      for (int more = random.Below(3); more > 0; --more)
        text += fmt::format(" p{}", random.Below(pieces));
      text += '\n';
      arpa += fmt::format("{} w{}\n", random.Uniform(-5, -2), word);
    }
    LineReader lines = Lines(text);
    Build(ReadLexicon(lines, {}), Lines(arpa + "\\end\\\n"), {});
  };
  build(5000, 20000);
  EXPECT_LT(report_.arc_count, 2 * 20000);

  // Few tokens are possible at each frame, so large nodes are searched rather than scanned.
  build(150, 600);
  Matrix scores = RandomMatrix(30, 151, 1, 10);
  Random random(2);
  for (int frame = 0; frame < scores.rows(); ++frame) {
    for (float& score : scores.Row(frame).subspan(1)) {
      score = random.Below(25) == 0 ? score + 10 : -kInfiniteCost;
    }
  }
  ExpectSameAs(ExpandToTlg(*graph_), scores);
}

TEST_F(CompactTest, APhraseListAllowsItsPhrasesAndSilence) {
  LineReader lines = Lines("ab c\nab\nc c ab\nab c\nab unspelled\n");
  const WordGrammar grammar = ReadPhraseList(lines);
  Build(MakeLexicon("ab a b\nc c\n"), grammar);
  EXPECT_EQ(report_.words_without_spelling, std::vector<std::string>{"unspelled"});
  for (const auto& [frames, words] : {std::pair("ab|c", "ab c"),
                                      {"ab_", "ab"},
                                      {"c|c|ab", "c c ab"},
                                      {"__", ""},
                                      {"c|_|ab", "c c ab"}}) {
    EXPECT_EQ(Say(Peaks(frames), {}, 50), words);
    EXPECT_NEAR(path_.graph_cost, std::log(5), 1e-4);
  }
  EXPECT_TRUE(FailsWith([&] { Say(Peaks("a"), {{{"cc"}, 1}}); }, {"'cc'", "not in the grammar"}));
  EXPECT_TRUE(
      FailsWith([&] { Build(MakeLexicon("AB a b\n"), grammar); }, {"empty", "letter case"}));

  WordGrammar loop = MakeWordLoop({"ab", "c"});
  Build(MakeLexicon("ab a b\nc c\n"), loop, {});
  EXPECT_EQ(Say(Peaks("cabc_c")), "c ab c c");
  loop.acceptor.SetStart(
      loop.acceptor.AddState(std::vector<Transducer::Arc>{{0, 0, 0, 0}, {0, 0, -1, 1}}));
  EXPECT_TRUE(FailsWith([&] { Build(MakeLexicon("c c\n"), loop); }, {"cycle"}));
}

TEST_F(CompactTest, FoldsTheModelsCase) {
  const std::string arpa =
      "\\data\\\nngram 1=5\nngram 2=2\n\\1-grams:\n-9 <s>\n-1 </s>\n-3 Ab -2\n-2 AB -1\n-4 C\n"
      "\\2-grams:\n-0.5 Ab C\n-0.7 AB C\n\\end\\\n";
  const Lexicon lexicon = MakeLexicon("ab a b\nc c\n");
  EXPECT_TRUE(FailsWith([&] { Build(lexicon, Lines(arpa)); }, {"Ab, AB, C", "letter case"}));
  CompactGraphOptions options = Separator(2);
  options.respell = [](std::string_view word) { return word == "C" ? "c" : "ab"; };
  Build(lexicon, Lines(arpa), options);
  EXPECT_EQ(Say(Peaks("ab|c")), "ab c");
  EXPECT_NEAR(path_.graph_cost, kLn10 * (2 + 0.5 + 1), 1e-4);

  LineReader lines = Lines(arpa);
  EXPECT_EQ(ReadArpaVocabulary(lines), (std::vector<std::string>{"Ab", "AB", "C"}));
}

TEST_F(CompactTest, StopsAtBadModelsAndBeforeMemoryRunsOut) {
  const auto fails = [&](const std::string& body, std::initializer_list<std::string_view> parts) {
    return FailsWith([&] { Build(MakeLexicon("c c\n"), Lines("\\data\\\n" + body)); }, parts);
  };
  EXPECT_TRUE(fails("ngram 1=9\nngram 2=1000\nngram 3=90000000000000\n\\1-grams:\n",
                    {"needs about", "--max-order=2", "rescore"}));
  EXPECT_TRUE(fails("ngram 1=2\n\\1-grams:\n-1 <s>\n-1 c\n\\end\\\n", {"no sentence can end"}));
  EXPECT_TRUE(
      fails("ngram 1=2\n\\1-grams:\n-1 </s>\n-1 c\n\\end\\\n", {"no unigram for the start"}));
  EXPECT_TRUE(
      fails("ngram 1=3\nngram 2=2\n\\1-grams:\n-1 <s>\n-1 </s>\n-1 c\n"
            "\\2-grams:\n-1 <s> c\n-2 <s> c\n\\end\\\n",
            {"'<s> c' is listed twice"}));

  CompactGraphOptions options = Separator(2);
  options.max_order = 1;
  BuildSmall(options);
  EXPECT_EQ(Say(Peaks("ab|c")), "ab c");
  EXPECT_NEAR(path_.graph_cost, kLn10 * (1 + 3 + 1), 1e-4);
}

TEST_F(CompactTest, AnyDamageIsAnError) {
  BuildSmall();
  const std::string bytes = dir_.Read("graph");
  const auto is_refused = [&](const std::string& damaged) {
    return FailsWith([&] { ExpandToTlg(CompactGraph(dir_.Write("copy", damaged))); }, {"copy: "});
  };
  int unnoticed = 0;
  for (size_t at = 0; at < bytes.size(); ++at) {
    if (at % 15 == 0) {
      EXPECT_TRUE(is_refused(bytes.substr(0, at))) << at;
    }
    std::string damaged = bytes;
    damaged[at] = static_cast<char>(damaged[at] ^ 1 << at % 8);
    unnoticed += is_refused(damaged) ? 0 : 1;
  }
  // Only the padding after the states is never read.
  const size_t state_bytes = report_.state_count * sizeof(compact::State);
  EXPECT_EQ(unnoticed, compact::Padded(state_bytes) - state_bytes);

  std::string later = bytes;
  later[compact::kMagic.size()] = 2;
  EXPECT_TRUE(FailsWith([&] { CompactGraph(dir_.Write("later", later)); }, {"version 2"}));
}

}  // namespace
}  // namespace hearken::compact_test
