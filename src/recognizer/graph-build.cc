#include "recognizer/graph-build.h"

#include <algorithm>
#include <filesystem>

#include "base/host-memory.h"
#include "base/log.h"
#include "base/strings.h"
#include "decoder/compact-export.h"
#include "graph/compact-builder.h"
#include "io/file-group.h"
#include "io/files.h"
#include "recognizer/graph-directory.h"
#include "text/token-lexicon.h"
#include "text/words.h"

namespace hearken {
namespace {

std::vector<std::string> Symbols(const SymbolTable& table) {
  std::vector<std::string> symbols;
  for (const int32_t id : IdsInByteOrder(table)) {
    if (!IsReservedWord(table.Symbol(id))) symbols.push_back(table.Symbol(id));
  }
  return symbols;
}

LetterCase CaseOf(const std::vector<std::string>& words) {
  CaseSurvey survey;
  for (const std::string& word : words) survey.Add(word);
  return survey.result();
}

void LogTokens(const TokenList& tokens) {
  LogInfo("{} tokens; the blank is {} in column {}; {}", tokens.size(), tokens[tokens.blank()],
          tokens.blank(),
          tokens.has_word_pieces()  ? fmt::format("{} starts a word", kWordStartMark)
          : tokens.separator() != 0 ? tokens.UnitName(tokens.separator()) + " separates words"
                                    : "no token separates words");
}

std::optional<WordGrammar> ReadGrammar(const GraphBuildOptions& options) {
  if (!options.grammar.empty()) return ReadWordAcceptor(options.grammar, options.grammar_words);
  if (options.phrases.empty()) return std::nullopt;
  LineReader reader(Input::FromPath(options.phrases));
  return ReadPhraseList(reader);
}

std::vector<std::string> ReadVocabulary(const std::string& lm) {
  if (FileExists(lm) && !std::filesystem::is_regular_file(PendingPath(lm))) {
    throw Error(
        "{} is not a plain file, and it is read twice; name the ARPA file itself, gzipped "
        "or not",
        lm);
  }
  Input input = Input::FromPath(lm);
  if (input.PeekBytes(7) == "mmap lm") {
    throw Error(
        "{} is in KenLM's binary format, which cannot be read back; give the ARPA file "
        "that it was made from",
        lm);
  }
  LineReader reader(std::move(input));
  return ReadArpaVocabulary(reader);
}

// Brings the words to the case that is wanted, and returns what does the same to the model's.
Respell MatchCase(std::vector<std::string>& words, LetterCase wanted, std::string_view wanted_by) {
  Respell respell = MakeCaseChanger(wanted);
  int64_t changed = 0;
  for (std::string& word : words) {
    std::string form = respell(word);
    changed += form != word ? 1 : 0;
    word = std::move(form);
  }
  if (changed == 0) return {};
  LogInfo("changing {} of {} words to {} case, as {} have it", changed, words.size(),
          wanted == LetterCase::kUpper ? "upper" : "lower", wanted_by);
  return respell;
}

// A graph that has lost most of its words is a mistake, not a small vocabulary.
void RequireMostWords(const CompactGraphReport& report, const GraphBuildOptions& options) {
  const auto& lost = report.words_without_spelling;
  if (!options.lexicon.empty() || report.word_count >= std::ssize(lost)) return;
  throw Error("{} of the model's {} words {} {}, such as {}; {}", lost.size(),
              lost.size() + report.word_count,
              options.lexicon_free ? "are not tokens of" : "cannot be spelled with", options.tokens,
              NameSome({lost.begin(), lost.end()}),
              options.lexicon_free ? "--lexicon-free needs a model of spell-text's output"
                                   : "use a model of the same language, or give a --lexicon");
}

}  // namespace

void GraphBuildOptions::Register(Options& options) {
  options.Add("tokens", &tokens,
              "The acoustic model's outputs: a vocab.json, a tokens.txt or a SentencePiece model.");
  options.Add("blank", &blank, kBlankOptionHelp);
  options.Add("lm", &lm, "An n-gram model in ARPA format, gzipped or not.");
  options.Add("lexicon", &lexicon,
              "Lines of a word and its tokens. By default each word is spelled with the tokens. "
              "With no model or grammar, its words may follow each other freely.");
  options.Add("phrases", &phrases,
              "Instead of --lm: the phrases that may be said, one on each line.");
  options.Add("grammar", &grammar, "Instead of --lm: an OpenFst acceptor of the sentences.");
  options.Add("grammar-words", &grammar_words, "The symbol table of --grammar's labels.");
  options.Add("lexicon-free", &lexicon_free,
              "The words of --lm are tokens, so any word can be recognised. spell-text makes the "
              "text for such a model.");
  options.Add("optional-separator", &optional_separator,
              "Let words follow each other with no | or <space> between, as Eesen's graphs do.");
  options.Add("max-order", &max_order,
              "Leave out longer n-grams, for hearken decode --rescore-lm to apply; 0 for none.");
  options.Add("max-memory", &max_memory, "Cap on the build's memory, such as 2G.");
  options.Add("export-tlg", &export_tlg,
              "Also write the graph as a standard TLG.fst, in the subdirectory tlg.");
}

void GraphBuildOptions::Check() const {
  const auto require = [](bool holds, std::string_view rule) {
    if (!holds) throw UsageError("{}", rule);
  };
  const int sources = !lm.empty() + !phrases.empty() + !grammar.empty();
  require(!tokens.empty(), "give --tokens, the acoustic model's vocabulary file");
  require(sources <= 1, "give only one of --lm, --phrases and --grammar");
  require(sources == 1 || !lexicon.empty(),
          "give --lm, --phrases, --grammar or --lexicon; hearken decode --greedy needs no graph");
  require(grammar.empty() == grammar_words.empty(), "--grammar and --grammar-words go together");
  require(!lexicon_free || (!lm.empty() && lexicon.empty() && !optional_separator),
          "--lexicon-free needs --lm, and takes no --lexicon or --optional-separator");
  require(max_order >= 0 && (max_order == 0 || !lm.empty()),
          "--max-order must be at least 0, and needs --lm");
  require(max_memory.empty() || ParseBytes(max_memory).value_or(0) > 0,
          "--max-memory must be a size such as 2G or 500M");
}

void BuildGraphDirectory(const GraphBuildOptions& options, const std::string& directory) {
  options.Check();
  const TokenList tokens = TokenList::Read(options.tokens, options.blank);
  LogTokens(tokens);
  if (options.optional_separator && tokens.separator() == 0) {
    throw UsageError("--optional-separator needs a token such as | or <space>, and {} has none",
                     options.tokens);
  }
  CompactGraphOptions build;
  if (tokens.separator() != 0 && !options.lexicon_free) {
    build.separator = tokens.UnitName(tokens.separator());
  }
  build.separator_required = !options.optional_separator;
  build.max_order = options.max_order;
  build.max_memory = ParseBytes(options.max_memory).value_or(0);

  std::optional<WordGrammar> grammar = ReadGrammar(options);
  std::vector<std::string> words;
  if (grammar) words = Symbols(grammar->words);
  if (!options.lm.empty()) words = ReadVocabulary(options.lm);
  Lexicon lexicon;
  if (options.lexicon.empty()) {
    build.respell = MatchCase(words, tokens.letter_case(), "the tokens");
    lexicon = options.lexicon_free ? LexiconOfTokens(tokens) : SpellLexicon(tokens, words);
  } else {
    lexicon = ReadTokenLexicon(tokens, options.lexicon);
    const std::vector<std::string> known = Symbols(lexicon.words);
    build.respell = MatchCase(words, CaseOf(known), "the lexicon's words");
    if (!grammar && options.lm.empty()) grammar = MakeWordLoop(known);
  }

  Output output = GraphDirectory::OpenGraphFile(directory);
  const CompactGraphReport report = [&] {
    if (grammar) return WriteCompactGraph(lexicon, *grammar, build, output);
    LineReader arpa(Input::FromPath(options.lm));
    return WriteCompactGraph(lexicon, arpa, build, output);
  }();
  RequireMostWords(report, options);
  FileGroup group;
  for (const char* stale : {"TLG.fst", "words.txt", "tokens.txt"}) {
    RemoveFile(directory + "/tlg/" + stale);
  }
  GraphDirectory::Publish(directory, {.lexicon_free = options.lexicon_free}, tokens, output);
  if (options.export_tlg) ExportTlg(GraphDirectory(directory).graph(), directory + "/tlg");
  group.Commit();
  report.Log(output.name());
}

}  // namespace hearken
