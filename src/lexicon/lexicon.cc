#include "lexicon/lexicon.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>

#include "base/error.h"
#include "base/log.h"
#include "base/pair-map.h"
#include "base/strings.h"
#include "io/file-group.h"
#include "io/file-name.h"
#include "io/files.h"
#include "io/output.h"
#include "table/script-file.h"
#include "text/words.h"

namespace hearken {
namespace {

bool IsDigits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

void CheckUnitName(std::string_view unit) {
  if (unit == kEpsilonSymbol || unit == kBlankSymbol || IsDisambiguationSymbol(unit)) {
    throw Error("{} is reserved and cannot be a unit; rename or remove it", unit);
  }
  if (std::ranges::any_of(unit, IsSpace)) {
    throw Error("'{}' holds white space and cannot be a unit; give it a name such as {}",
                Printable(unit), kDefaultSpaceUnit);
  }
}

// Adds the symbols of `from` to `to` in byte order, with ids from 1. Returns each one's new id.
std::vector<int32_t> Renumber(const SymbolTable& from, SymbolTable& to) {
  std::vector<int32_t> new_ids(from.id_limit());
  for (int32_t next = 1; const int32_t id : IdsInByteOrder(from)) {
    to.Add(from.Symbol(id), next);
    new_ids[id] = next++;
  }
  return new_ids;
}

// Collects entries by name, and numbers the words and units once all are known.
class LexiconBuilder {
 public:
  explicit LexiconBuilder(const LexiconFormat& format)
      : fixed_units_(format.units), is_disambiguated_(format.is_disambiguated) {
    const std::string_view space_unit = format.space_unit;
    if (space_unit.empty()) return;
    if (fixed_units_ != nullptr && !fixed_units_->Find(space_unit)) {
      throw Error(
          "units.txt lacks the space unit {}; add it, or give --space-char another unit "
          "or none",
          Printable(space_unit));
    }
    UnitId(space_unit);
  }

  // Returns false if the word has this pronunciation already; the lower cost is kept.
  bool Add(std::string_view word, float cost, std::span<const std::string_view> units) {
    if (IsReservedWord(word)) throw Error("{} is reserved and cannot be a word; remove it", word);
    if (units.empty()) {
      throw Error("the word {} has no pronunciation; put its units after it", Printable(word));
    }
    if (units.size() > kMaxPronunciationLength) {
      throw Error("the word {} has {} units, and the limit is {}", Printable(word), units.size(),
                  kMaxPronunciationLength);
    }
    ids_.clear();
    for (const std::string_view unit : units) {
      const std::optional<int32_t> id = UnitId(unit);
      if (!id) {
        throw Error(
            "the word {} uses the unit {}, which units.txt or the token list lacks; correct one of "
            "them",
            Printable(word), Printable(unit));
      }
      ids_.push_back(*id);
    }

    const int32_t word_id = words_.Add(word);
    const auto bytes = std::as_bytes(std::span(ids_));
    uint32_t hash =
        std::hash<std::string_view>()({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
    for (;; ++hash) {
      const int32_t entry = index_.Insert(word_id, static_cast<int32_t>(hash), entries_.size());
      if (entry == entries_.size()) break;
      if (!std::ranges::equal(entries_.units[entry], ids_)) continue;
      entries_.costs[entry] = std::min(entries_.costs[entry], cost);
      return false;
    }
    entries_.Add(word_id, cost, ids_);
    return true;
  }

  Lexicon Finish() {
    Lexicon lexicon;
    lexicon.words.Add(kEpsilonSymbol, 0);
    const std::vector<int32_t> word_ids = Renumber(words_, lexicon.words);
    const std::vector<int32_t> unit_ids = Renumber(found_units_, lexicon.units);
    if (fixed_units_ != nullptr) lexicon.units = *fixed_units_;
    for (int entry = 0; entry < entries_.size(); ++entry) {
      ids_.clear();
      for (const int32_t id : entries_.units[entry]) {
        ids_.push_back(fixed_units_ != nullptr ? id : unit_ids[id]);
      }
      lexicon.entries.Add(word_ids[entries_.words[entry]], entries_.costs[entry], ids_);
    }
    return lexicon;
  }

 private:
  std::optional<int32_t> UnitId(std::string_view unit) {
    if (fixed_units_ != nullptr) return fixed_units_->Find(unit);
    if (!is_disambiguated_ || !IsDisambiguationSymbol(unit)) CheckUnitName(unit);
    return found_units_.Add(unit);
  }

  const SymbolTable* fixed_units_;
  bool is_disambiguated_;
  SymbolTable found_units_;
  SymbolTable words_;
  Pronunciations entries_;
  PairMap index_;  // The entries by word and hash of units; if that is taken, by the next hash.
  std::vector<int32_t> ids_;
};

// Removes CMUdict's " # remark" and "(2)", but not where those characters may be units.
void DropCmudictMarks(std::vector<std::string_view>& fields, const SymbolTable* units) {
  std::string_view& word = fields.front();
  if (units != nullptr ? !units->Find("#") : word.find('#') == std::string_view::npos) {
    fields.erase(std::find(fields.begin() + 1, fields.end(), "#"), fields.end());
  }
  const size_t open = word.rfind('(');
  if (word.ends_with(')') && open != std::string_view::npos && open > 0 &&
      IsDigits(word.substr(open + 1, word.size() - open - 2)) &&
      std::ranges::find(fields, ")") == fields.end()) {
    word = word.substr(0, open);
  }
}

float ParseCost(std::string_view word, std::string_view field) {
  const std::optional<double> probability = ParseNumber<double>(field);
  if (!probability || !(*probability > 0 && *probability <= 1)) {
    throw Error("the word {} has the probability '{}'; give a number above 0 and at most 1",
                Printable(word), Printable(field));
  }
  return static_cast<float>(0 - std::log(*probability));
}

bool IsDecimal(std::string_view field) {
  return field.find_first_of(".e") != std::string_view::npos &&
         ParseNumber<double>(field).has_value();
}

bool HasWholeProbability(std::span<const std::string_view> fields) {
  return fields.size() > 2 && (fields[1] == "1" || fields[1] == "0");
}

// The Montreal Forced Aligner lists its silence and noise, which other models have no use for.
bool IsAlignersOwn(std::string_view word, std::string_view unit, const LexiconFormat& format) {
  const bool is_unknown = format.units != nullptr && !format.units->Find(unit);
  return (unit == "sil" || unit == "spn") &&
         (word == "<eps>" || (is_unknown && (word.starts_with('<') || word.starts_with('['))));
}

// Tells the numbers after a word from units that are named with digits, as in SAMPA. Kaldi puts one
// there, and the Montreal Forced Aligner up to four; the first is the probability.
class NumberColumns {
 public:
  explicit NumberColumns(const LexiconFormat& format) : format_(format) {}

  // Call it for every line first.
  void Survey(std::span<const std::string_view> fields) {
    const bool has_decimal = fields.size() > 1 && IsDecimal(fields[1]) && !IsUnit(fields[1]);
    has_decimals_ |= has_decimal;
    all_have_one_ &= has_decimal || HasWholeProbability(fields);
    has_named_units_ |= !ParseNumber<double>(fields.back());
    ++lines_;
  }

  size_t Count(std::span<const std::string_view> fields) const {
    constexpr size_t kMostNumbers = 4;
    if (fields.size() < 2) return 0;
    const auto ends_at_tab = [&](size_t i) {
      return i + 1 < fields.size() && *fields[i].end() == '\t';
    };
    size_t numbers = 0;
    size_t through_decimals = 0;
    while (numbers < kMostNumbers && numbers + 1 < fields.size() &&
           ParseNumber<double>(fields[numbers + 1])) {
      if (IsDecimal(fields[++numbers]) && !IsUnit(fields[numbers])) through_decimals = numbers;
    }
    if (numbers == kMostNumbers && fields.size() > kMostNumbers + 1 &&
        (through_decimals > 1 || (has_decimals_ && ends_at_tab(numbers)))) {
      return numbers;
    }
    const bool is_whole = HasWholeProbability(fields) &&
                          (has_decimals_ ? all_have_one_ || ends_at_tab(1)
                                         : all_have_one_ && has_named_units_ && lines_ > 2);
    return std::max<size_t>(through_decimals, format_.has_probabilities || is_whole ? 1 : 0);
  }

 private:
  bool IsUnit(std::string_view field) const {
    return format_.units != nullptr && format_.units->Find(field);
  }

  const LexiconFormat& format_;
  int64_t lines_ = 0;
  bool has_decimals_ = false;
  bool all_have_one_ = true;
  bool has_named_units_ = false;
};

}  // namespace

void Pronunciations::Add(int32_t word, float cost, std::span<const int32_t> word_units) {
  words.push_back(word);
  costs.push_back(cost);
  units.Append(word_units);
}

std::vector<int32_t> Pronunciations::SortedByUnits() const {
  std::vector<int32_t> order(size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](int32_t a, int32_t b) {
    return std::ranges::lexicographical_compare(units[a], units[b]);
  });
  return order;
}

SymbolTable ReadUnits(const std::string& path) {
  SymbolTable units = SymbolTable::Read(path);
  for (int32_t id = 1; id <= units.size(); ++id) {
    const std::string* unit = units.FindSymbol(id);
    if (unit == nullptr) {
      throw Error(
          "{}: no unit has the id {}; number the {} units from 1 with no gaps, and leave "
          "out the blank, which is 0",
          path, id, units.size());
    }
    WithContext(path, [&] { CheckUnitName(*unit); });
  }
  return units;
}

Lexicon ReadLexicon(LineReader& reader, const LexiconFormat& format) {
  LexiconBuilder builder(format);
  NumberColumns columns(format);
  const auto split = [&](std::string_view line) {
    std::vector<std::string_view> fields = SplitWords(line);
    DropCmudictMarks(fields, format.units);
    return fields;
  };
  std::vector<std::pair<int64_t, std::string>> lines;
  while (reader.Next()) {
    if (reader.line().starts_with(";;;")) continue;
    columns.Survey(split(lines.emplace_back(reader.line_number(), reader.line()).second));
  }
  for (const char delimiter : {',', ';'}) {
    const auto is_row = [&](const auto& line) {
      const std::string_view word = SplitKey(line.second).first;
      return word.find(delimiter, 1) < word.size() - 1;
    };
    if (lines.size() < 2 || !std::ranges::all_of(lines, is_row)) continue;
    throw Error(
        "{}: every word holds a '{}', as in a CSV file; put a tab or a space after the word",
        reader.name(), delimiter);
  }
  bool has_probabilities = format.has_probabilities;
  std::vector<std::string> repeated;
  for (const auto& [number, line] : lines) {
    const std::vector<std::string_view> fields = split(line);
    const size_t numbers = columns.Count(fields);
    has_probabilities |= numbers > 0;
    if (fields.size() == numbers + 2 && IsAlignersOwn(fields[0], fields.back(), format)) continue;
    try {
      const float cost = numbers > 0 ? ParseCost(fields[0], fields[1]) : 0;
      if (!builder.Add(fields[0], cost, std::span(fields).subspan(1 + numbers)))
        repeated.emplace_back(fields[0]);
    } catch (Error& error) {
      error.AddContext(fmt::format("{}:{}", reader.name(), number));
      throw;
    }
  }
  Lexicon lexicon = builder.Finish();
  lexicon.has_probabilities = has_probabilities;
  if (lexicon.entries.size() == 0) {
    throw Error("{}: no words; give a word and its units on each line", reader.name());
  }
  if (!repeated.empty()) {
    LogWarning("{}: ignoring repeated pronunciations of {}", reader.name(),
               NameSome({repeated.begin(), repeated.end()}));
  }
  return lexicon;
}

Lexicon ReadDictionaryDirectory(const std::string& directory, std::string_view space_unit) {
  const std::string plain = directory + "/lexicon.txt";
  const std::string weighted = directory + "/lexiconp.txt";
  LexiconFormat format{.has_probabilities = FileExists(weighted), .space_unit = space_unit};
  if (format.has_probabilities && FileExists(plain)) {
    LogInfo("reading {} rather than lexicon.txt", weighted);
  }
  SymbolTable units;
  if (const std::string path = directory + "/units.txt"; FileExists(path)) {
    units = ReadUnits(AsFileName(path));
    format.units = &units;
  }
  LineReader reader(Input::FromPath(format.has_probabilities ? weighted : plain));
  Lexicon lexicon = ReadLexicon(reader, format);
  lexicon.directory = directory;
  return lexicon;
}

Lexicon SpellWords(const std::vector<std::string>& words, std::string_view space_unit) {
  LexiconBuilder builder({.space_unit = space_unit});
  if (!space_unit.empty()) builder.Add(space_unit, 0, {&space_unit, 1});
  std::vector<std::string_view> units;
  for (const std::string_view word : words) {
    units.clear();
    const bool is_marker = IsMarker(word);
    for (std::string_view rest = word; !rest.empty(); rest.remove_prefix(units.back().size())) {
      units.push_back(is_marker ? rest : rest.substr(0, Utf8CharacterLength(rest)));
      if (units.back().empty()) throw Error("the word {} is not UTF-8", Printable(word));
    }
    builder.Add(word, 0, units);
  }
  return builder.Finish();
}

void WriteDictionaryDirectory(const Lexicon& lexicon, const std::string& directory) {
  MakeDirectories(directory);
  FileGroup group;
  lexicon.units.Write(AsFileName(directory + "/units.txt"));
  WriteFile(directory + "/lexicon.txt", FormatLexicon(lexicon, UnitStyle::kNames));
  group.Commit(directory + "/lexicon.txt");
}

std::string FormatLexicon(const Lexicon& lexicon, UnitStyle style, bool with_probabilities,
                          std::span<const int32_t> disambiguation) {
  std::vector<std::string> spellings(lexicon.units.id_limit());
  for (int32_t unit = 1; unit < lexicon.units.id_limit(); ++unit) {
    spellings[unit] =
        ' ' + (style == UnitStyle::kNames ? lexicon.units.Symbol(unit) : std::to_string(unit));
  }
  std::string text;
  for (int entry = 0; entry < lexicon.entries.size(); ++entry) {
    text += lexicon.words.Symbol(lexicon.entries.words[entry]);
    if (with_probabilities) {
      const float cost = lexicon.entries.costs[entry];
      text += cost == 0 ? "\t1.0" : fmt::format("\t{:.6g}", std::exp(-double{cost}));
    }
    for (const int32_t unit : lexicon.entries.units[entry]) text += spellings[unit];
    if (!disambiguation.empty() && disambiguation[entry] != 0) {
      text += fmt::format(" #{}", disambiguation[entry]);
    }
    text += '\n';
  }
  return text;
}

}  // namespace hearken
