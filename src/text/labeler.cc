#include "text/labeler.h"

#include <algorithm>
#include <span>

#include "base/error.h"
#include "base/strings.h"
#include "io/line-reader.h"
#include "text/lexicon.h"

namespace hearken {

void LabelerOptions::Register(Options& options) {
  options.Add("space-char", &space_unit, "Unit to put between words, such as <SPACE>");
  options.Add("oov-word", &oov_word,
              "Word of the lexicon that stands in for unknown words, such as <UNK>");
}

Labeler::Labeler(const std::string& lang_directory, const LabelerOptions& options) {
  const std::string units_path = lang_directory + "/units.txt";
  const SymbolTable units = ReadUnits(units_path);
  if (!options.space_unit.empty()) {
    space_label_ = units.Find(options.space_unit);
    if (!space_label_) {
      throw Error("{} lacks the unit {}; check --space-char", units_path, options.space_unit);
    }
  }

  LineReader reader(Input::FromPath(lang_directory + "/lexicon_numbers.txt"));
  std::vector<int32_t> labels;
  while (reader.Next()) {
    const std::vector<std::string_view> fields = SplitWords(reader.line());
    labels.clear();
    for (const std::string_view field : std::span(fields).subspan(1)) {
      labels.push_back(ParseNumber<int>(field).value_or(0));
    }
    const auto is_unit = [&](int32_t label) { return label >= 1 && label <= units.size(); };
    if (labels.empty() || !std::ranges::all_of(labels, is_unit)) {
      throw Error("{}: expected a word and unit ids from 1 to {} but found '{}'; rerun make-lang",
                  reader.Where(), units.size(), Printable(reader.line()));
    }
    if (words_.Add(fields[0]) == labels_.size()) labels_.Append(labels);
  }

  if (!options.oov_word.empty()) {
    oov_word_ = words_.Find(options.oov_word);
    if (!oov_word_) {
      throw Error("{} lacks the word {}; add it to the lexicon, or check --oov-word", reader.name(),
                  options.oov_word);
    }
  }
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
    if (space_label_ && !result.labels.empty()) result.labels.push_back(*space_label_);
    result.labels.insert(result.labels.end(), labels_[*id].begin(), labels_[*id].end());
  }
  return result;
}

}  // namespace hearken
