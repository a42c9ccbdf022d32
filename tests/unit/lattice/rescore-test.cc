#include "lattice/rescore.h"

#include <string>
#include <vector>

#include "search/compact-fixture.h"

namespace hearken::compact_test {
namespace {

TEST_F(CompactTest, RescoringGivesEachPathTheNewModelsCost) {
  for (int seed = 0; seed < 24; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const Lexicon lexicon = MakeLexicon(RandomLexicon(random), true);
    const std::string old_arpa = RandomNgrams(random, 1 + seed % 3).Arpa();
    const Transducer old_model = ToGrammar(old_arpa, lexicon);
    const RandomNgrams new_model(random, 2 + seed % 4);
    CompactDecoderOptions options = Exact(4);
    options.word_penalty = -1;
    CompactDecoder decoder(Build(lexicon, Lines(old_arpa), Separator(seed / 3 % 3)), options);
    std::vector<Lattice> lattices(1);  // An empty one too.
    for (const int frames : {3, 12}) {
      decoder.Decode(RandomMatrix(frames, 5, seed + frames, 5));
      lattices.push_back(decoder.WordLattice().lattice);
    }
    std::vector<Lattice> rescored = lattices;
    LineReader arpa = Lines(new_model.Arpa());
    RescoreLattices(*graph_, arpa, rescored);

    for (size_t i = 0; i < lattices.size(); ++i) {
      const Hypotheses before = ListPaths(lattices[i]);
      const Hypotheses after = ListPaths(rescored[i]);
      ASSERT_EQ(after.path_count(), before.path_count());
      for (auto [words, path] : before.best) {
        std::vector<std::string> sentence{"<s>"};
        for (const int32_t word : words) sentence.emplace_back(graph_->Word(word));
        sentence.emplace_back("</s>");
        path.graph_cost += new_model.Cost(sentence) - SentenceCost(old_model, words);
        ExpectSamePath(after.best.at(words), path);
      }
    }
  }
}

TEST_F(CompactTest, RescoringKeepsBoostsAndUnknownWords) {
  const HotPhrase phrase{{"cac"}, 1};
  const Hotwords hotwords(BuildSmall(), {&phrase, 1}, SpellLetters);
  CompactDecoder decoder(*graph_, Exact(), &hotwords);
  decoder.Decode(Peaks("ab|c|ab|cac"));
  Lattice lattice = decoder.WordLattice().lattice;
  LineReader arpa = Lines(
      "\\data\\\nngram 1=3\nngram 2=1\n\\1-grams:\n-9 <s>\n-2 </s>\n-4 ab -0.5\n"
      "\\2-grams:\n-1 ab ab\n\\end\\\n");
  RescoreLattices(*graph_, arpa, {&lattice, 1});
  const Hypotheses all = ListPaths(lattice);
  EXPECT_NEAR(all.Best().graph_cost, kLn10 * (4 + 0.5 + 3 + 4 + 0.5 + 3 + 2) - 1, 1e-4);
}

}  // namespace
}  // namespace hearken::compact_test
