#pragma once
#include <string>
#include <vector>

#include "io/line-reader.h"

// The text forms in which toolkits list a model's outputs. Each reader returns a name for each
// column. A token that is a space is named <space>, and a column that the file skips has no name.
namespace hearken {

inline constexpr std::string_view kSpaceToken = "<space>";

// For a column that stands for no text.
inline constexpr std::string_view kUnusedPrefix = "<unused-";
std::string NameUnusedToken(int64_t column);

// A tokenizer.json; or {"token": column, ...} or ["token", ...], and an added_tokens.json beside
// the file. Of a vocabulary that is nested by language, as MMS's is, `language` chooses one; it may
// be empty if there is no other.
std::vector<std::string> ReadJsonTokens(const std::string& path, std::string_view language = "");

// The code under which such a file has that language; empty if it is not nested.
std::string FindVocabularyLanguage(const std::string& path, std::string_view language);

// A token on each line: alone, with its id, or with SentencePiece's score.
std::vector<std::string> ReadTokenLines(LineReader& reader);

}  // namespace hearken
