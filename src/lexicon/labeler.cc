#include "lexicon/labeler.h"

#include <algorithm>
#include <limits>
#include <span>
#include <utility>

#include "base/error.h"
#include "base/strings.h"
#include "lexicon/lexicon.h"

namespace hearken {

void LabelerOptions::Register(Options& options) {
  options.Add("space-char", &space_unit, "Unit to put between words, such as <SPACE>.");
  options.Add("oov-word", &oov_word,
              "Word of the lexicon that replaces out-of-vocabulary words, such as <UNK>.");
}

Labeler::Labeler(const std::string& lang_directory, const LabelerOptions& options) {
  const std::string units_path = lang_directory + "/units.txt";
  const SymbolTable units = ReadUnits(units_path);
  if (!options.space_unit.empty()) {
    const std::optional<int32_t> space = units.Find(options.space_unit);
    if (!space) {
      throw Error("{} lacks the unit {}; check --space-char", units_path, options.space_unit);
    }
    space_labels_.push_back(*space);
  }

  LineReader reader(Input::FromPath(lang_directory + "/lexicon_numbers.txt"));
  ReadEntries(reader, units.size(), /*last_wins=*/false);
  oov_word_ = words_.Find(options.oov_word);
  if (!oov_word_ && !options.oov_word.empty()) {
    throw Error("{} lacks the word {}; add it to the lexicon, or check --oov-word", reader.name(),
                options.oov_word);
  }
}

Labeler::Labeler(LineReader& lexicon_numbers, std::string_view oov_word,
                 std::string_view space_word) {
  ReadEntries(lexicon_numbers, std::numeric_limits<int32_t>::max(), /*last_wins=*/true);
  oov_word_ = words_.Find(oov_word);
  if (space_word.empty()) return;
  const std::optional<int32_t> space = words_.Find(space_word);
  if (!space) {
    throw Error("{} lacks the space word {}; list it in the lexicon with its unit",
                lexicon_numbers.name(), Printable(space_word));
  }
  space_labels_ = labels_[*space];
}

void Labeler::ReadEntries(LineReader& reader, int32_t num_units, bool last_wins) {
  while (reader.Next()) {
    const std::vector<std::string_view> fields = SplitWords(reader.line());
    std::vector<int32_t> labels;
    for (const std::string_view field : std::span(fields).subspan(1)) {
      labels.push_back(ParseNumber<int>(field).value_or(0));
    }
    const auto is_unit = [&](int32_t label) { return label >= 1 && label <= num_units; };
    if (labels.empty() || !std::ranges::all_of(labels, is_unit)) {
      throw Error(
          "{}: expected a word and ids from units.txt but found '{}'; use the "
          "lexicon_numbers.txt that make-lang writes",
          reader.Where(), Printable(reader.line()));
    }
    const int32_t word = words_.Add(fields[0]);
    labels_.resize(words_.id_limit());
    if (last_wins || labels_[word].empty()) labels_[word] = std::move(labels);
  }
  if (labels_.empty()) throw Error("{}: no words; rerun make-lang", reader.name());
}

Labeler::Result Labeler::Label(const std::vector<std::string>& words) const {
  Result result;
  for (const std::string& word : words) {
    std::optional<int32_t> id = words_.Find(word);
    if (!id) {
      result.unknown_words.emplace_back(word);
      id = oov_word_;
    }
    if (!id) continue;
    if (!result.labels.empty()) {
      result.labels.insert(result.labels.end(), space_labels_.begin(), space_labels_.end());
    }
    result.labels.insert(result.labels.end(), labels_[*id].begin(), labels_[*id].end());
  }
  return result;
}

}  // namespace hearken
