#include "lexicon/token-file.h"

#include <algorithm>
#include <filesystem>
#include <map>

#include "base/error.h"
#include "base/strings.h"
#include "io/files.h"
#include "io/json-file.h"
#include "io/limits.h"
#include "text/language.h"
#include "text/words.h"

namespace hearken {
namespace {

using TokensById = std::map<int64_t, std::string>;

void AddToken(TokensById& tokens, int64_t id, std::string_view name) {
  if (id < 0) throw Error("the id of '{}' is negative; ids count columns from 0", Printable(name));
  if (!name.empty() && Trim(name).empty()) name = kSpaceToken;
  if (std::ranges::any_of(name, IsSpace)) {
    throw Error("the token '{}' holds a space; rename it", Printable(name));
  }
  const auto [entry, added] = tokens.emplace(id, name);
  if (!added && entry->second != name) {
    throw Error(
        "'{}' and '{}' both have the id {}; each id must be a column of the model's "
        "output, not a count",
        Printable(entry->second), Printable(name), id);
  }
}

// One missing id may be the blank's.
std::vector<std::string> InOrder(const TokensById& tokens) {
  if (tokens.empty()) throw Error("it lists no tokens; name the model's vocabulary file");
  const int64_t last = tokens.rbegin()->first;
  if (last > std::ssize(tokens)) {
    throw Error(
        "it has {} tokens but ids up to {}; list a token for each column of the model's "
        "output",
        tokens.size(), last);
  }
  std::vector<std::string> names(last + 1);
  for (const auto& [id, name] : tokens) names[id] = name;
  return names;
}

bool IsNested(const nlohmann::json& json) {
  return json.is_object() && !json.empty() && std::ranges::all_of(json, &nlohmann::json::is_object);
}

std::string ChooseLanguage(const nlohmann::json& vocabularies, std::string_view language) {
  if (vocabularies.contains(language)) return std::string(language);
  std::vector<std::string> all;
  std::vector<std::string> fitting;
  for (const auto& [code, vocabulary] : vocabularies.items()) {
    all.push_back(code);
    if (IsSameLanguage(code, language)) fitting.push_back(code);
  }
  if (all.size() == 1) return all[0];
  if (fitting.size() == 1) return fitting[0];
  const std::vector<std::string>& choices = fitting.empty() ? all : fitting;
  throw Error("it has a vocabulary for each of {}; give --language with one of them",
              NameSome({choices.begin(), choices.end()}));
}

// A vocabulary that was made of a text's characters may have a tab or a line end beside its space.
std::string NameWhiteSpace(const std::string& token, int64_t id) {
  if (token.empty() || token == " " || !Trim(token).empty()) return token;
  return token.size() == 1 ? fmt::format("<0x{:02X}>", static_cast<int>(token[0]))
                           : NameUnusedToken(id);
}

// An object of ids, or a list of tokens, each perhaps paired with its score.
void AddVocabulary(const nlohmann::json& vocabulary, TokensById& tokens) {
  int64_t index = 0;
  for (const auto& [key, value] : vocabulary.items()) {
    const nlohmann::json& listed = value.is_array() && value.size() == 2 ? value[0] : value;
    if (vocabulary.is_array() && listed.is_string()) {
      AddToken(tokens, index++, listed.get_ref<const std::string&>());
    } else if (vocabulary.is_object() && value.is_number_integer()) {
      AddToken(tokens, value.get<int64_t>(), NameWhiteSpace(key, value.get<int64_t>()));
    } else {
      throw Error(
          "'{}' is not a token with its id; give a vocab.json, as "
          "json.dump(tokenizer.get_vocab(), file) writes it",
          Printable(key));
    }
  }
}

// Returns whether the file is complete without an added_tokens.json.
bool AddJsonTokens(const std::string& path, std::string_view language, TokensById& tokens) {
  const nlohmann::json json = ReadJsonFile(path);
  return WithContext(path, [&] {
    if (!json.contains("model") || !json["model"].contains("vocab") ||
        !json["model"]["vocab"].is_structured()) {
      AddVocabulary(IsNested(json) ? json[ChooseLanguage(json, language)] : json, tokens);
      return IsNested(json) && json.size() > 1;
    }
    AddVocabulary(json["model"]["vocab"], tokens);
    if (!json.contains("added_tokens")) return true;
    for (const nlohmann::json& added : json["added_tokens"]) {
      if (!added.contains("id") || !added["id"].is_number_integer() || !added.contains("content") ||
          !added["content"].is_string())
        throw Error("one of its added_tokens lacks an id or a content; copy the file again");
      AddToken(tokens, added["id"].get<int64_t>(), added["content"].get_ref<const std::string&>());
    }
    return true;
  });
}

// An FST's symbol table has <eps> before the columns, and #0, #1... after them.
void DropGraphSymbols(std::vector<std::string>& names) {
  if (const auto first = std::ranges::find(names, kBackoffSymbol); std::all_of(
          first, names.end(), [](const auto& name) { return IsDisambiguationSymbol(name); })) {
    names.erase(first, names.end());
  }
  if (names.size() > 1 && names[0] == kEpsilonSymbol && names[1] == kBlankSymbol) {
    names.erase(names.begin());
  }
}

}  // namespace

std::string NameUnusedToken(int64_t column) { return fmt::format("{}{}>", kUnusedPrefix, column); }

std::vector<std::string> ReadJsonTokens(const std::string& path, std::string_view language) {
  TokensById tokens;
  const bool is_complete = AddJsonTokens(path, language, tokens);
  const std::string added = std::filesystem::path(path).replace_filename("added_tokens.json");
  if (!is_complete && FileExists(added)) AddJsonTokens(added, language, tokens);
  return WithContext(path, [&] { return InOrder(tokens); });
}

std::string FindVocabularyLanguage(const std::string& path, std::string_view language) {
  const nlohmann::json json = ReadJsonFile(path);
  return IsNested(json) ? WithContext(path, [&] { return ChooseLanguage(json, language); }) : "";
}

std::vector<std::string> ReadTokenLines(LineReader& reader) {
  struct Line {
    std::string where;
    std::vector<std::string> fields;
  };
  std::vector<Line> lines;
  std::vector<size_t> after_blank_lines;
  size_t with_ids = 0;
  for (int64_t previous = 0; reader.Next(); previous = reader.line_number()) {
    if (lines.size() == kMostFields) {
      WithContext(reader.Where(), [] { RefuseExcess(kMostFields, "tokens"); });
    }
    if (reader.line_number() > previous + 1) after_blank_lines.push_back(lines.size());
    const std::vector<std::string_view> fields = SplitWords(reader.line());
    if (fields.size() > 2 || (fields.size() == 2 && !ParseNumber<double>(fields[1]))) {
      throw Error(
          "{}: expected a token and perhaps its id, but found '{}'; name the model's "
          "tokens.txt, vocab.json or SentencePiece model",
          reader.Where(), Printable(reader.line()));
    }
    with_ids += fields.size() == 2 && ParseNumber<int>(fields[1]).value_or(0) > 0 ? 1 : 0;
    lines.push_back({reader.Where(), {fields.begin(), fields.end()}});
  }
  // Without ids, one empty-looking line among the tokens is the space.
  if (with_ids == 0 && after_blank_lines.size() == 1) {
    lines.insert(lines.begin() + after_blank_lines[0], {reader.name(), {" "}});
  }

  TokensById tokens;
  for (const Line& line : lines) {
    WithContext(line.where, [&] {
      if (with_ids == 0) return AddToken(tokens, std::ssize(tokens), line.fields[0]);
      const std::optional<int> id = ParseNumber<int>(line.fields.back());
      if (!id) throw Error("'{}' lacks the id that other lines have", Printable(line.fields[0]));
      AddToken(tokens, *id, line.fields.size() == 2 ? line.fields[0] : " ");
    });
  }
  std::vector<std::string> names = WithContext(reader.name(), [&] { return InOrder(tokens); });
  DropGraphSymbols(names);
  return names;
}

}  // namespace hearken
