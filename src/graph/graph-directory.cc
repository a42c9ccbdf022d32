#include "graph/graph-directory.h"

#include <fmt/ranges.h>

#include <cmath>
#include <filesystem>

#include "base/input-record.h"
#include "base/options.h"
#include "base/strings.h"
#include "io/file-group.h"
#include "io/file-name.h"
#include "io/files.h"
#include "io/versioned-config.h"
#include "lexicon/speller.h"
#include "text/language.h"
#include "text/text-breaks.h"

namespace hearken {
namespace {

constexpr int kFormatVersion = 2;

std::string GraphPath(const std::string& directory) { return directory + "/graph.bin"; }

Options ListSettings(GraphSettings& settings, std::string& confidence_weights) {
  Options options;
  options.Add("lexicon-free", &settings.lexicon_free, "");
  options.Add("free-loop", &settings.free_loop, "");
  options.Add("lm-weight", &settings.lm_weight, "");
  options.Add("word-penalty", &settings.word_penalty, "");
  options.Add("unknown-words", &settings.unknown_words, "");
  options.Add("unknown-penalty", &settings.unknown_penalty, "");
  options.Add("language", &settings.language, "");
  options.Add("confidence-weights", &confidence_weights, "");
  options.Add("speech-threshold", &settings.calibration.speech_threshold, "");
  options.Add("reject-threshold", &settings.calibration.reject_threshold, "");
  return options;
}

void ParseWeights(std::string_view text, std::span<float> weights) {
  const std::vector<std::string_view> parts = Split(text, ',');
  for (size_t i = 0; i < weights.size(); ++i) {
    weights[i] = parts.size() == weights.size() ? ParseNumber<float>(parts[i]).value_or(NAN) : NAN;
    if (!std::isfinite(weights[i]))
      throw Error("--confidence-weights must be {} numbers with commas between, or empty",
                  weights.size());
  }
}

// As an extended file name, which must not be taken for a command.
std::string ExistingGraphName(const std::string& directory) {
  const std::string path = GraphPath(directory);
  if (FileExists(path)) return AsFileName(path);
  throw Error("{} is missing; {}", path,
              FileExists(directory + "/TLG.fst")
                  ? "a TLG.fst is for decode-faster and latgen-faster, so run hearken graph"
                  : "name a directory that hearken graph made");
}

}  // namespace

GraphSettings GraphSettings::Read(const std::string& directory) {
  GraphSettings settings;
  const std::string path = directory + "/graph.conf";
  std::string weights;
  ReadVersionedConfig(path, kFormatVersion, ListSettings(settings, weights));
  if (!weights.empty())
    WithContext(path,
                [&] { ParseWeights(weights, settings.calibration.confidence_weights.emplace()); });
  if (!(settings.calibration.reject_threshold >= 0 && settings.calibration.speech_threshold >= 0))
    throw Error("{}: --speech-threshold and --reject-threshold must be at least 0", path);
  if (!(settings.lm_weight > 0)) throw Error("{}: --lm-weight must be above 0", path);
  return settings;
}

void GraphSettings::Write(const std::string& directory) const {
  AllowRewrite(directory + "/graph.conf");
  GraphSettings copy = *this;
  std::string weights;
  if (const auto& fitted = calibration.confidence_weights)
    weights = fmt::format("{:.4f}", fmt::join(*fitted, ","));
  WriteVersionedConfig(directory + "/graph.conf", kFormatVersion, ListSettings(copy, weights));
}

std::string ModelOfGraph(const std::string& graph_directory) {
  std::error_code ignored;
  const std::filesystem::path given =
      (std::filesystem::path(graph_directory) / "").lexically_normal().parent_path();
  for (const std::filesystem::path& path :
       {given, std::filesystem::weakly_canonical(given, ignored)}) {
    std::string model = path.has_parent_path() ? path.parent_path() : ".";
    if (path.filename() == "graph" && FileExists(model + "/model.conf")) return model;
  }
  return "";
}

bool SpellsAsTyped(const TokenList& tokens, std::string_view word, const std::string& language) {
  const auto is_byte = [&](int32_t unit) { return tokens.UnitName(unit).starts_with("<0x"); };
  if (HasUnspacedScript(word)) return false;
  const std::vector<Spelling> spellings =
      Spell(tokens, ToCase(word, tokens.letter_case(), language));
  return !spellings.empty() && std::ranges::none_of(spellings[0], is_byte);
}

GraphDirectory::GraphDirectory(const std::string& directory)
    : directory_(directory),
      graph_(ExistingGraphName(directory)),
      settings_(GraphSettings::Read(directory)),
      tokens_(TokenList::ReadFromDirectory(directory)) {
  bool agree = graph_.unit_count() == tokens_.size() - 1;
  for (int32_t unit = 1; agree && unit < tokens_.size(); ++unit) {
    agree = graph_.Unit(unit) == tokens_.UnitName(unit);
  }
  if (!agree) {
    throw Error(
        "{}: graph.bin was built for other tokens than tokens.txt has; run hearken graph "
        "again",
        directory);
  }
}

GraphDirectory::GraphDirectory(const GraphDirectory& base, FileImage graph, GraphSettings settings)
    : directory_(base.directory_),
      graph_(std::move(graph)),
      settings_(std::move(settings)),
      tokens_(base.tokens_) {}

Output GraphDirectory::OpenGraphFile(const std::string& directory) {
  MakeDirectories(directory);
  return Output::ToPath(GraphPath(directory));
}

void GraphDirectory::Publish(const std::string& directory, const GraphSettings& settings,
                             const TokenList& tokens, Output& graph_file) {
  FileGroup group;
  tokens.WriteToDirectory(directory);
  settings.Write(directory);
  graph_file.Close();
  group.Commit(GraphPath(directory));
}

LetterCase GraphDirectory::FindLetterCase() const {
  CaseSurvey survey;
  for (int32_t word = 1; word < graph_.word_limit(); ++word) survey.Add(graph_.Word(word));
  return survey.result();
}

TextRules GraphDirectory::FindRules() const {
  const std::string model = ModelOfGraph(directory_);
  const std::optional<TextRules> stored = model.empty() ? std::nullopt : TextRules::Read(model);
  const LetterCase letter_case = FindLetterCase();
  TextRules rules = stored.value_or(
      TextRules{.letter_case = letter_case == LetterCase::kMixed   ? CaseRule::kKeep
                               : letter_case == LetterCase::kUpper ? CaseRule::kUpper
                                                                   : CaseRule::kLower});
  if (rules.language.empty()) rules.language = settings_.language;
  if (rules.language.empty() && !stored) {
    LanguageSurvey survey;
    for (int32_t word = 1; word < graph_.word_limit(); ++word) survey.AddWord(graph_.Word(word));
    rules.language = survey.result();
  }
  rules.is_model_word = [this, language = rules.language,
                         is_trained = stored.has_value()](std::string_view word) {
    return (!settings_.lexicon_free && FindWord(word, language)) ||
           (!is_trained && SpellsAsTyped(tokens_, word, language));
  };
  return rules;
}

std::optional<int32_t> GraphDirectory::FindWord(std::string_view word,
                                                const std::string& language) const {
  for (const LetterCase letter_case :
       {LetterCase::kMixed, LetterCase::kLower, LetterCase::kUpper}) {
    if (const auto id = graph_.FindWord(ToCase(word, letter_case, language))) return id;
  }
  return graph_.FindWord(Folded(word, language));
}

// A G.fst of an n-gram, or a loop of a lexicon's words, is stored as a grammar too. It is known by
// its many words, and by the one state to which all others back off.
bool GraphDirectory::IsClosed() const {
  constexpr int32_t kMostCommandWords = 50;
  constexpr uint32_t kStatesTried = 256;
  if (std::isfinite(graph_.new_word_cost())) return false;
  int32_t words = 0;
  for (int32_t word = 1; word < graph_.word_limit() && words <= kMostCommandWords; ++word)
    words += graph_.HasArcs(word) ? 1 : 0;
  if (words <= kMostCommandWords) return true;
  const auto root_of = [&](uint32_t state) {
    while (graph_.State(state).backoff != compact::kNoState) state = graph_.State(state).backoff;
    return state;
  };
  const uint32_t root = root_of(graph_.start());
  if (!std::isfinite(graph_.State(root).final_cost)) return true;
  for (uint32_t state = 0; state < std::min(graph_.state_count(), kStatesTried); ++state) {
    if (root_of(state) != root) return true;
  }
  return false;
}

// There must be no doubt where such a word ends. Without a mark or a separator that shows it, each
// character of an unspaced script is taken for a word.
bool GraphDirectory::CanSpellUnknownWords() const {
  bool has_bounds = graph_.separator() == compact::Separator::kRequired ||
                    tokens_.marks() == PieceMarks::kWordStart ||
                    tokens_.marks() == PieceMarks::kContinuation;
  for (int column = 0; column < tokens_.size() && !has_bounds && !tokens_.has_word_pieces();
       ++column) {
    has_bounds = HasUnspacedScript(tokens_[column]);
  }
  return has_bounds && !settings_.lexicon_free && std::isfinite(graph_.new_word_cost());
}

}  // namespace hearken
