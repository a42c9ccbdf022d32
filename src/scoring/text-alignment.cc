#include "scoring/text-alignment.h"

#include "base/strings.h"
#include "base/tally.h"
#include "scoring/error-rate.h"
#include "table/table.h"
#include "text/symbol-table.h"
#include "text/unicode.h"

namespace hearken {
namespace {

using Words = std::vector<std::string>;

std::vector<int32_t> NumberWords(const Words& words, const std::string& gap, SymbolTable& symbols) {
  std::vector<int32_t> ids;
  ids.reserve(words.size());
  for (const std::string& word : words) {
    if (word == gap) {
      throw Error("it has the word {}, which marks a gap; choose another --special-symbol", gap);
    }
    ids.push_back(symbols.Add(Composed(word)));
  }
  return ids;
}

Words PairWords(const TextAlignmentOptions& options, const std::vector<Edit>& edits,
                const Words& reference, const Words& hypothesis) {
  Words pairs;
  auto ref = reference.begin();
  auto hyp = hypothesis.begin();
  for (const Edit edit : edits) {
    if (!pairs.empty()) pairs.push_back(options.separator);
    pairs.push_back(edit == Edit::kInsertion ? options.special_symbol : *ref++);
    pairs.push_back(edit == Edit::kDeletion ? options.special_symbol : *hyp++);
  }
  return pairs;
}

}  // namespace

void TextAlignmentOptions::Register(Options& options) {
  options.Add(
      "special-symbol", &special_symbol,
      "Symbol that is paired with an inserted or deleted word. No transcript may contain it.");
  options.Add("separator", &separator, "Symbol to put between the pairs of words.");
}

void AlignTranscripts(const TextAlignmentOptions& options, const std::string& references,
                      const std::string& hypotheses, const std::string& wspecifier) {
  for (const std::string_view mark : {options.special_symbol.c_str(), options.separator.c_str()}) {
    if (SplitText(mark) == std::vector{mark}) continue;
    throw UsageError("--special-symbol and --separator must each be one word, not '{}'", mark);
  }
  TableReader<Words> reader(references);
  RandomAccessTableReader<Words> lookup(hypotheses);
  TableWriter<Words> writer(wspecifier);
  Tally tally;
  for (const auto& [key, reference] : reader) {
    const Words* hypothesis = lookup.Find(key);
    if (hypothesis == nullptr) {
      tally.Skip(key, fmt::format("it is not in {}", lookup.name()));
      continue;
    }
    SymbolTable symbols;
    const auto number = [&](const std::string& where, const Words& words) {
      return WithContext(where,
                         [&] { return NumberWords(words, options.special_symbol, symbols); });
    };
    const std::vector<int32_t> ref = number(reader.Where(), reference);
    const std::vector<int32_t> hyp = number(DescribeEntry(lookup.name(), 0, key), *hypothesis);
    const std::vector<Edit> edits =
        WithContext(reader.Where(), [&] { return AlignEditsPreferringPairs(ref, hyp); });
    writer.Write(key, PairWords(options, edits, reference, *hypothesis));
    tally.Done();
  }
  lookup.Close();
  tally.Finish(writer);
}

}  // namespace hearken
