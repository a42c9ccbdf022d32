#pragma once
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "io/line-reader.h"
#include "text/symbol-table.h"

namespace hearken {

inline constexpr std::string_view kEpsilonSymbol = "<eps>";
inline constexpr std::string_view kBlankSymbol = "<blk>";
inline constexpr std::string_view kBackoffSymbol = "#0";
inline constexpr std::string_view kSentenceStart = "<s>";
inline constexpr std::string_view kSentenceEnd = "</s>";
inline constexpr std::string_view kDefaultSpaceUnit = "<SPACE>";

// Whether language models or graphs use this spelling for a symbol of their own.
bool IsReservedWord(std::string_view word);

// Whether it is #0, #1 and so on.
bool IsDisambiguationSymbol(std::string_view symbol);

// Whether the word is in angle brackets, as <UNK> and <NOISE> are.
bool IsMarker(std::string_view word);

// The distinct words of a file with one on each line, in byte order, without the reserved ones.
std::vector<std::string> ReadWordList(LineReader& reader);

// The ids of a table's symbols, in the byte order of the symbols.
std::vector<int32_t> IdsInByteOrder(const SymbolTable& table);

}  // namespace hearken
