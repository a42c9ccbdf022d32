#include "recognizer/graphs/graph-build.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/host-memory.h"
#include "base/log.h"
#include "base/strings.h"
#include "corpus/layouts.h"
#include "graph/compact/compact-builder.h"
#include "graph/compact/compact-export.h"
#include "graph/graph-directory.h"
#include "io/file-group.h"
#include "io/files.h"
#include "lexicon/token-lexicon.h"
#include "recognizer/graphs/unigram-arpa.h"
#include "text/language.h"
#include "text/text-breaks.h"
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
  const PieceMarks marks = tokens.marks();
  LogInfo("{} tokens; the blank is {} in column {}; {}", tokens.size(), tokens[tokens.blank()],
          tokens.blank(),
          marks == PieceMarks::kWordStart      ? fmt::format("{} starts a word", kWordStartMark)
          : marks == PieceMarks::kContinuation ? "## continues a word"
          : marks == PieceMarks::kUnfinished   ? "@@ leaves a word unfinished"
          : tokens.separator() != 0 ? tokens.UnitName(tokens.separator()) + " separates words"
                                    : "no token separates words");
}

std::string FindLanguage(const std::vector<std::string>& words, const TokenList& tokens) {
  LanguageSurvey survey;
  for (const std::string& word : words) survey.AddWord(word);
  for (int column = 0; column < tokens.size(); ++column) survey.AddToken(tokens[column]);
  if (!survey.result().empty())
    LogInfo("going by its letters, the text is taken as --language={}", survey.result());
  return survey.result();
}

// NeMo trains its n-grams on text in which token n is the character n + 100. Empty unless that
// explains the words better than their being tokens does.
Respell DecodeNemoTokens(const std::vector<std::string>& words, const TokenList& tokens) {
  constexpr char32_t kOffset = 100;
  const auto column_of = [&tokens](std::string_view word) -> std::optional<int> {
    const std::u32string code = DecodeUtf8(word);
    if (code.size() != 1 || code[0] < kOffset ||
        static_cast<int>(code[0] - kOffset) >= tokens.size())
      return std::nullopt;
    return code[0] - kOffset;
  };
  int64_t listed = 0;
  int64_t coded = 0;
  for (const std::string& word : words) {
    if (IsMarker(word)) continue;
    if (!column_of(word)) return {};
    ++coded;
    listed += tokens.units().Find(ToCase(word, tokens.letter_case())) ? 1 : 0;
  }
  if (2 * listed >= coded) return {};
  return [&tokens, column_of](std::string_view word) {
    const std::optional<int> column = column_of(word);
    return column ? tokens[*column] : std::string(word);
  };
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
Respell MatchCase(std::vector<std::string>& words, LetterCase wanted, const std::string& language,
                  std::string_view wanted_by) {
  Respell respell = MakeCaseChanger(wanted, language);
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
void RequireMostWords(const CompactGraphReport& report, const GraphBuildOptions& options,
                      bool has_phones) {
  const auto& lost = report.words_without_spelling;
  if (!options.lexicon.empty() || report.word_count >= std::ssize(lost)) return;
  throw Error("{} of the model's {} words {} {}, such as {}; {}", lost.size(),
              lost.size() + report.word_count,
              options.lexicon_free ? "are not tokens of"
              : has_phones         ? "have no pronunciation in the model of"
                                   : "cannot be spelled with",
              options.tokens, NameSome({lost.begin(), lost.end()}),
              options.lexicon_free ? "--lexicon-free needs a model of spell-text's output"
                                   : "use a model of the same language, or give a --lexicon");
}

// The words that a graph can say, and their units.
class Vocabulary {
 public:
  Vocabulary(const GraphBuildOptions& options, const InheritedSettings& inherited,
             const TokenList& tokens)
      : options_(options),
        inherited_(inherited),
        tokens_(tokens),
        pronouncer_(inherited.pronouncer) {
    if (!options.lexicon.empty()) {
      lexicon = ReadTokenLexicon(tokens, options.lexicon);
      known_ = Symbols(lexicon.words);
    } else if (pronouncer_ != nullptr) {
      known_ = pronouncer_->ListWords();
    }
    ReadWords();
    if (const Respell decode = options.lm.empty() ? nullptr : DecodeNemoTokens(words, tokens)) {
      if (!options.lexicon_free)
        throw Error("{} is NeMo's model of tokens, not of words; give --lexicon-free", options.lm);
      LogInfo("reading the characters of {} as NeMo's codes for tokens", options.lm);
      respell = decode;
    } else if (known_.empty()) {
      respell = MatchCase(words, tokens.letter_case(), language, "the tokens");
    } else {
      respell = MatchCase(words, CaseOf(known_), language, "the lexicon's words");
    }
    if (options.lexicon.empty()) MakeOwnLexicon();
  }

  std::string language;
  std::optional<WordGrammar> grammar;  // Nothing with an n-gram.
  std::vector<std::string> words;
  Respell respell;
  Lexicon lexicon;

 private:
  void ReadWords() {
    if (!options_.grammar.empty())
      grammar = ReadWordAcceptor(options_.grammar, options_.grammar_words);
    if (!options_.lm.empty()) words = ReadVocabulary(options_.lm);
    if (options_.grammar.empty() && options_.lm.empty() && options_.phrases.empty() &&
        !options_.lexicon_free)
      grammar = MakeWordLoop(known_);
    if (grammar) words = Symbols(grammar->words);
    std::string phrases;
    if (!options_.phrases.empty()) {
      phrases = ReadTypedText(Input::FromPath(options_.phrases));
      for (const std::string_view word : SplitText(phrases)) words.emplace_back(word);
    }
    language = CanonicalLanguage(options_.language);
    if (const std::string trained = inherited_.rules.value_or(TextRules()).language;
        !language.empty() && !trained.empty() && !IsSameLanguage(language, trained)) {
      throw UsageError("the model's text rules are those of {}, not {}; leave out --language",
                       trained, language);
    }
    if (language.empty() && inherited_.rules) language = inherited_.rules->language;
    if (language.empty()) language = inherited_.weights.language;
    if (language.empty()) language = FindLanguage(words, tokens_);
    if (options_.phrases.empty()) return;
    LineReader reader(Input::FromBytes(std::move(phrases), options_.phrases));
    grammar = ReadPhraseList(reader, std::bind_front(&TextRules::Apply, PhraseRules()));
    words = Symbols(grammar->words);
  }

  TextRules PhraseRules() const {
    TextRules rules = inherited_.rules.value_or(TextRules());
    rules.language = language;
    std::set<std::string> folded;
    for (const std::string& word : known_) folded.insert(Folded(word, language));
    const bool spells = options_.lexicon.empty() && !inherited_.rules &&
                        (pronouncer_ == nullptr || pronouncer_->units_spell());
    rules.is_model_word = [this, spells, folded = std::move(folded)](std::string_view word) {
      return IsReservedWord(word) || folded.contains(Folded(word, language)) ||
             (spells && SpellsAsTyped(tokens_, word, language));
    };
    return rules;
  }

  void MakeOwnLexicon() {
    if (options_.lexicon_free) {
      lexicon = LexiconOfTokens(tokens_);
    } else if (pronouncer_ == nullptr) {
      lexicon = SpellLexicon(tokens_, words);
    } else {
      // A model's pronunciations all stay in its graph, for the next one and for hotwords.
      std::vector<std::string> all = words;
      if (!pronouncer_->units_spell()) all.insert(all.end(), known_.begin(), known_.end());
      lexicon = MakeLexicon(tokens_, all, std::bind_front(&Pronouncer::Pronounce, pronouncer_));
    }
  }

  const GraphBuildOptions& options_;
  const InheritedSettings& inherited_;
  const TokenList& tokens_;
  const Pronouncer* pronouncer_;
  std::vector<std::string> known_;  // The words that have pronunciations of their own.
};

}  // namespace

void GraphBuildOptions::Register(Options& options) {
  options.Add("tokens", &tokens,
              "The acoustic model's token list: a vocab.json, a tokenizer.json, a tokens.txt, a "
              "SentencePiece model, or a pretrained model such as hf:OWNER/NAME. If <graph-dir> is "
              "a model directory, the default is that model's tokens.");
  options.Add("lm", &lm, "An n-gram model in ARPA format, gzipped or not.");
  options.Add("lexicon", &lexicon,
              "A file of \"word token...\" lines. By default each word is spelled with the tokens, "
              "or pronounced as in the model directory. With no --lm, --phrases or --grammar, its "
              "words may follow each other freely.");
  options.Add("phrases", &phrases,
              "A file of the only phrases that may be said, one on each line, in place of --lm.");
  options.Add("grammar", &grammar,
              "A binary OpenFst acceptor of the sentences that may be said, in place of --lm. It "
              "needs --grammar-words.");
  options.Add("grammar-words", &grammar_words, "The symbol table of --grammar's labels.");
  options.Add("lexicon-free", &lexicon_free,
              "The words of --lm are tokens, so any word can be recognised. spell-text makes the "
              "text for such a model. Without --lm, there is no language model.");
  options.Add("blank", &blank, kBlankOptionHelp);
  options.Add("sentencepiece", &sentencepiece, kSentencePieceOptionHelp);
  options.Add("language", &language,
              fmt::format("{} It also chooses from a vocab.json of several languages.",
                          kLanguageOptionHelp));
  options.Add("optional-separator", &optional_separator,
              "Let words follow each other with no | or <space> between, as Eesen's graphs do.");
  options.Add("max-order", &max_order,
              "Leave out the n-grams above this order, which hearken decode --rescore-lm can apply "
              "later; 0 keeps all.");
  options.Add("max-memory", &max_memory,
              "Refuse an n-gram model that needs more memory than this to compile, such as 2G. The "
              "default is what is available.");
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
  CanonicalLanguage(language);
  require(grammar.empty() == grammar_words.empty(), "--grammar and --grammar-words go together");
  require(!lexicon_free ||
              (phrases.empty() && grammar.empty() && lexicon.empty() && !optional_separator),
          "--lexicon-free takes no --phrases, --grammar, --lexicon or --optional-separator");
  require(max_order >= 0 && (max_order == 0 || !lm.empty()),
          "--max-order must be at least 0, and needs --lm");
  require(max_memory.empty() || ParseBytes(max_memory).value_or(0) > 0,
          "--max-memory must be a size such as 2G or 500M");
}

void BuildGraphDirectory(const GraphBuildOptions& options, const std::string& directory) {
  options.Check();
  BuildGraphDirectory(options, options.ReadTokens(), directory, {});
}

void BuildGraphDirectory(const GraphBuildOptions& options, const TokenList& tokens,
                         const std::string& directory, const InheritedSettings& inherited) {
  LogTokens(tokens);
  if (options.optional_separator && tokens.separator() == 0) {
    throw UsageError("--optional-separator needs a token such as | or <space>, and {} has none",
                     options.tokens);
  }
  const Vocabulary vocabulary(options, inherited, tokens);
  CompactGraphOptions build;
  if (tokens.separator() != 0 && !options.lexicon_free) {
    build.separator = tokens.UnitName(tokens.separator());
  }
  build.separator_required = !options.optional_separator && !inherited.optional_separator &&
                             !AreOftenUnspaced(vocabulary.words);
  build.respell = vocabulary.respell;
  build.max_order = options.max_order;
  build.max_memory = ParseBytes(options.max_memory).value_or(0);

  Output output = GraphDirectory::OpenGraphFile(directory);
  const CompactGraphReport report = [&] {
    if (vocabulary.grammar)
      return WriteCompactGraph(vocabulary.lexicon, *vocabulary.grammar, build, output);
    LineReader arpa(
        options.lm.empty()
            ? Input::FromBytes(MakeUnigramArpa(Symbols(vocabulary.lexicon.words), 0), "the tokens")
            : Input::FromPath(options.lm));
    return WriteCompactGraph(vocabulary.lexicon, arpa, build, output);
  }();
  RequireMostWords(report, options,
                   inherited.pronouncer != nullptr && !inherited.pronouncer->units_spell());
  GraphSettings settings = inherited.weights;
  settings.lexicon_free = options.lexicon_free;
  settings.free_loop = options.lexicon_free && options.lm.empty();
  settings.language = vocabulary.language;
  FileGroup group;
  for (const char* stale : {"TLG.fst", "words.txt", "tokens.txt"}) {
    RemoveFile(directory + "/tlg/" + stale);
  }
  GraphDirectory::Publish(directory, settings, tokens, output);
  if (options.export_tlg) ExportTlg(GraphDirectory(directory).graph(), directory + "/tlg");
  group.Commit();
  report.Log(output.name());
}

bool AreOftenUnspaced(const std::vector<std::string>& words) {
  return 10 * std::ranges::count_if(words, HasUnspacedScript) > std::ssize(words);
}

Respell RespellFor(const GraphDirectory& graph, const std::string& lm) {
  const bool may_be_nemo = graph.settings().lexicon_free && IsRegularFile(lm);
  if (Respell decode = may_be_nemo ? DecodeNemoTokens(ReadVocabulary(lm), graph.tokens()) : nullptr)
    return decode;
  return MakeCaseChanger(graph.FindLetterCase(), graph.settings().language);
}

}  // namespace hearken
