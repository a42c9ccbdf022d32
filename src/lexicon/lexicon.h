#pragma once
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/ragged.h"
#include "io/line-reader.h"
#include "text/symbol-table.h"

namespace hearken {

// Far above real use. It bounds the depth of a prefix tree.
inline constexpr int kMaxPronunciationLength = 1000;

// Pronunciations, each a word and one or more units. An entry is a row of all three arrays.
struct Pronunciations {
  std::vector<int32_t> words;
  std::vector<float> costs;  // -ln of the probability, given the word.
  Ragged<int32_t> units;

  int size() const { return units.size(); }
  void Add(int32_t word, float cost, std::span<const int32_t> word_units);

  // The entries in the dictionary order of their units; equal ones keep their own order.
  std::vector<int32_t> SortedByUnits() const;
};

struct Lexicon {
  SymbolTable units;       // Ids run from 1 and are the network's columns; 0 is the blank.
  SymbolTable words;       // <eps>, and then the words in byte order.
  Pronunciations entries;  // In the order of the file.
  bool has_probabilities = false;
  std::string directory;  // The dictionary directory that it was read from, if any.
};

// Reads "unit id" lines, whose ids must be 1, 2, 3 and so on in any order.
SymbolTable ReadUnits(const std::string& path);

struct LexiconFormat {
  bool has_probabilities = false;      // A probability must follow each word, as in lexiconp.txt.
  const SymbolTable* units = nullptr;  // If null, the units found are numbered in byte order.
  std::string_view space_unit = {};    // If not empty, a unit whether or not a word uses it.
  bool is_disambiguated = false;       // #1, #2 and so on count as units.
};

// Reads "word unit..." lines. CMUdict's comments and its WORD(2) variants are understood, and so
// are probabilities after a word, as Kaldi and the Montreal Forced Aligner write them.
Lexicon ReadLexicon(LineReader& reader, const LexiconFormat& format);

// Reads lexiconp.txt or else lexicon.txt, and units.txt if it is there.
Lexicon ReadDictionaryDirectory(const std::string& directory, std::string_view space_unit);

// Spells each word with its UTF-8 characters; one in angle brackets, such as <UNK>, is a single
// unit. A space unit, unless empty, is also a word, as Eesen's scripts expect.
Lexicon SpellWords(const std::vector<std::string>& words, std::string_view space_unit);

// Writes lexicon.txt and units.txt.
void WriteDictionaryDirectory(const Lexicon& lexicon, const std::string& directory);

// "word [probability] unit... [#k]" lines, with units as names or as ids. `disambiguation` is empty
// or has k for each entry, 0 for none.
enum class UnitStyle { kNames, kNumbers };
std::string FormatLexicon(const Lexicon& lexicon, UnitStyle style, bool with_probabilities = false,
                          std::span<const int32_t> disambiguation = {});

}  // namespace hearken
