// Language models, lexicons, token lists and manifests.
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "corpus/layouts.h"
#include "corpus/timed-text.h"
#include "graph/compact/compact-builder.h"
#include "graph/compact/compact-graph.h"
#include "graph/fst/grammar-fst.h"
#include "lexicon/lexicon.h"
#include "lexicon/speller.h"
#include "lexicon/token-file.h"
#include "lexicon/token-list.h"
#include "lm/arpa.h"
#include "target.h"
#include "text/punctuation.h"

namespace hearken::fuzz {
namespace {

NgramModel ParseArpa(const std::string& text) {
  LineReader lines = Lines(text);
  return ReadArpa(lines);
}

void ReadNgrams(const std::string& bytes) {
  const NgramModel model = ParseArpa(bytes);
  MustSucceed([&] {
    const std::string text = Written([&](Output& output) { WriteArpa(model, output); });
    HEARKEN_CHECK(ParseArpa(text).size() == model.size());
  });
  GrammarLabels labels{{0, 0}};
  for (int32_t word = 2; word < model.words().size(); ++word) labels.words.push_back(word);
  MakeGrammarFst(model, labels);
}

Lexicon ParseLexicon(const std::string& text, const LexiconFormat& format = {}) {
  LineReader lines = Lines(text);
  return ReadLexicon(lines, format);
}

// Whatever compiles must pass the checks of the graph's reader.
void Compile(const Lexicon& lexicon, const std::string& arpa) {
  LineReader lines = Lines(arpa);
  CompactGraphOptions options;
  options.max_memory = SIZE_MAX;  // So that no claim is refused before it could be allocated.
  const std::string file =
      Written([&](Output& output) { WriteCompactGraph(lexicon, lines, options, output); });
  MustSucceed([&] {
    const CompactGraph graph(AsFile(file));
    for (uint32_t state = 0; state < graph.state_count(); ++state) {
      graph.Arcs(graph.State(state).first_arc, graph.State(state).arc_count);
    }
  });
}

constexpr char kArpa[] =
    "\\data\\\nngram 1=5\nngram 2=3\nngram 3=1\n\n\\1-grams:\n-99\t<s>\t-0.5\n-1 </s>\n-1 a -0.25\n"
    "-2 b -1e-1\n-inf c\n\n\\2-grams:\n-0.1 <s> a -1\n-0.2 a b\n-1 b </s>\n\n"
    "\\3-grams:\n-0.3 <s> a b\n\n\\end\\\n";

void CompileNgrams(const std::string& bytes) {
  static const Lexicon lexicon = ParseLexicon("a x\nb x y\nb y\nd x y x\n");
  Compile(lexicon, bytes);
}

void ReadPronunciations(const std::string& bytes) {
  const Lexicon lexicon = ParseLexicon(bytes);
  FormatLexicon(lexicon, UnitStyle::kNames, true);
  Compile(lexicon, kArpa);
}

void ReadTokens(const std::string& bytes) {
  const TokenList tokens = TokenList::Read({AsFile(bytes)});
  std::vector<int32_t> units;
  for (int32_t unit = 1; unit < tokens.size(); ++unit) units.push_back(unit);
  tokens.JoinIntoWords(units);
  Spell(tokens, "aébA");
}

void Normalize(std::string_view text) {
  MustSucceed([&] {
    HasDigitOrSign(
        TextRules{.letter_case = CaseRule::kLower, .language = text.size() % 2 == 0 ? "en" : "fr"}
            .Apply(text));
  });
}

void ReadManifest(const std::string& bytes) {
  const auto find_audio = [](std::string_view cell) {
    return std::string(cell.starts_with('a') ? "audio" : "");
  };
  const std::string text = ReadTypedText(Input::FromBytes(bytes, "list"));
  const ManifestFiles files{
      find_audio,
      [] { return std::string(R"({"id": "r", "sources": [{"source": "a", "channels": [0]}]})"); }};
  const SpeechCorpus corpus =
      (text.starts_with('{') ? ParseJsonLines : ParseTable)("list", text, files);
  for (const CorpusUtterance& utterance : corpus.utterances) {
    const AudioSpan& span = utterance.span;
    HEARKEN_CHECK(span.start >= 0 && span.end.value_or(span.start) >= span.start);
    Normalize(utterance.raw_text);
  }
}

template <TimedText (*kParse)(const std::string&, std::string_view)>
void ReadTimedText(const std::string& bytes) {
  for (const TimedText::Part& part :
       kParse("file", ReadTypedText(Input::FromBytes(bytes, "file"))).parts)
    Normalize(part.text);
}

}  // namespace

Target Arpa() {
  const std::vector<std::string> seeds{kArpa, Gzipped(kArpa)};
  return {{ReadNgrams, seeds}, {CompileNgrams, seeds}};
}

Target Lexicons() {
  return {{ReadPronunciations,
           {";;; Remark\na x\na(2) x y # remark\nb y\nb y\n", "a 0.5 x\r\nb 1.0 x y\r\n",
            "a\t0.9\t0.1\t1\t1.1\tx 2\n", AsUtf16("a x\n<unk> y\n")}},
          {[](const std::string& bytes) { ReadUnits(AsFile(bytes)); }, {"a 1\nb 3\né 2\n"}},
          {ReadTokens,
           {"<blk> 0\na 1\n 2\n<0x41> 3\n", "<pad>\n▁a\n\nb\n", "[PAD]\na\n##b\n",
            "<blk>\na@@\nb\n", "<eps> 0\n<blk> 1\nA 2\n#0 3\n"}},
          {[](const std::string& bytes) { ReadJsonTokens(AsFile(bytes)); },
           {R"({"<pad>": 0, "|": 2, "\u00e9": 1})", R"(["a", " ", "b"])", R"({"fin": {"a": 0}})"}}};
}

Target Manifests() {
  return {
      {ReadManifest,
       {"Title\nfile,speaker,start,end,text\na.wav,s,0,1.5,\"Say \"\"it\"\",\nÉ\"\nb,,,,x,y\n",
        AsUtf16("path\tsentence\r\na\tIt's [noise] <b> $5\r\n"), "a|1 x|one x\n", "x;a.wav\n",
        R"({"audio_filepath": "a", "offset": 1, "duration": 0.5, "text": "e\u0301", "x": [{}]})",
        R"({"id": "s", "recording_id": "r", "start": 0, "duration": 1, "channel": 0, "text": "今日は1,000.5%"})",
        R"({"start": 1, "supervisions": [{"duration": 1, "text": "2nd"}], "recording": {"sources": [{"source": "a"}]}})"}},
      {ReadTimedText<ParseTextGrid>,
       {R"("ooTextFile" "TextGrid" xmin = 0 9 <exists> 2 "IntervalTier" "a - words" 0 9 1 0 1 "a ""b""" "TextTier" "" 0 9 1 2 "x")"}},
      {ReadTimedText<ParseSubtitles>,
       {"1\n00:00:01,000 --> 00:00:02,000\n{\\an8}<i>a</i>\n",
        "WEBVTT\n\nNOTE\n\nx\n00:01.000 --> 00:02.000\n<v "
        "A>&amp;<00:01.500><c>b</c><rt>c</rt>\n"}}};
}

}  // namespace hearken::fuzz
