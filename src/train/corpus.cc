#include "train/corpus.h"

#include <algorithm>
#include <numeric>

#include "base/random.h"
#include "base/strings.h"
#include "base/tally.h"
#include "feat/net-input.h"
#include "io/files.h"
#include "io/line-reader.h"
#include "io/symbol-table.h"
#include "matrix/ctc-labels.h"

namespace hearken {
namespace {

std::vector<std::string> ReadKeys(const std::string& dir) {
  const std::string path = FeatsPath(dir, "");
  if (!FileExists(path)) throw Error("{} is missing; run steps/make_fbank.sh", path);
  std::vector<std::string> keys;
  LineReader lines(Input::FromPath(path));
  while (lines.Next()) keys.emplace_back(SplitWords(lines.line()).front());
  std::ranges::sort(keys);
  if (const auto twin = std::ranges::adjacent_find(keys); twin != keys.end()) {
    throw Error("{}: utterance {} is listed twice; run fix-data-dir", path, *twin);
  }
  return keys;
}

}  // namespace

std::vector<int> Corpus::ShuffledOrder(uint64_t seed) const {
  std::vector<uint64_t> draws;
  draws.reserve(keys.size());
  for (const std::string& key : keys) draws.push_back(DeriveSeed(seed, key));
  std::vector<int> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](int a, int b) { return draws[a] < draws[b]; });
  return order;
}

std::vector<float> Corpus::LabelCounts(int tokens) const {
  std::vector<int64_t> counts(tokens);
  counts[0] = std::ssize(labels.values()) + size();
  for (const int32_t label : labels.values()) ++counts[label];
  std::vector<float> result;
  result.reserve(tokens);
  for (const int64_t count : counts)
    result.push_back(static_cast<float>(std::max<int64_t>(count, 1)));
  return result;
}

uint64_t Corpus::Fingerprint() const {
  uint64_t hash = 0;
  for (int i = 0; i < size(); ++i) {
    hash = DeriveSeed(hash, keys[i]);
    for (const int32_t label : labels[i]) hash = DeriveSeed(hash, label);
  }
  return hash;
}

std::vector<Corpus> ReadCorpora(std::span<const std::string> dirs,
                                const std::string& labels_rspecifier, int tokens) {
  std::unordered_map<std::string, int> rows;
  Ragged<int32_t> all_labels;
  TableReader<std::vector<int32_t>> reader(labels_rspecifier);
  for (const auto& entry : reader) {
    WithContext(reader.Where(), [&] { CheckCtcLabels(entry.value, tokens); });
    rows.emplace(entry.key, all_labels.size());
    all_labels.Append(entry.value);
  }
  std::vector<Corpus> corpora;
  for (const std::string& dir : dirs) {
    Corpus& corpus = corpora.emplace_back();
    corpus.dir = dir;
    Tally tally;
    for (std::string& key : ReadKeys(dir)) {
      if (const auto row = rows.find(key); row != rows.end()) {
        corpus.keys.push_back(std::move(key));
        corpus.labels.Append(all_labels[row->second]);
        tally.Done();
      } else {
        tally.Skip(key, "the labels table has no entry for it");
      }
    }
    WithContext(dir, [&] { tally.RequireSome(); });
    corpus.unlabelled = tally.skipped();
  }
  return corpora;
}

int CountTokens(const std::string& units_name) {
  const SymbolTable units = SymbolTable::Read(units_name);
  if (units.size() == 0 || units.id_limit() != units.size() + 1 || units.FindSymbol(0) != nullptr) {
    throw Error(
        "{}: units must be numbered from 1 with no gaps, 0 being the blank; name "
        "units.txt, not tokens.txt",
        units_name);
  }
  return units.id_limit();
}

}  // namespace hearken
