#include "train/corpus.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

#include "base/random.h"
#include "base/tally.h"
#include "feat/net-input.h"
#include "io/files.h"
#include "io/line-reader.h"
#include "matrix/ctc-labels.h"
#include "table/script-file.h"
#include "text/symbol-table.h"
#include "text/text-breaks.h"

namespace hearken {
namespace {

// In byte order. Only an index that is out of order needs memory for its keys.
ScratchRows ReadKeys(const std::string& dir) {
  const std::string path = FeatsPath(dir, "");
  if (!FileExists(path)) throw Error("{} is missing; run steps/make_fbank.sh", path);
  ScratchRows keys;
  std::string last;
  bool rising = true;
  for (LineReader lines(Input::FromPath(path)); lines.Next();) {
    const std::string_view key = SplitKey(lines.line()).first;
    rising &= last < key;
    last = key;
    keys.Append(key);
  }
  if (rising) return keys;

  std::vector<std::string> sorted(keys.size());
  for (size_t i = 0; i < sorted.size(); ++i) sorted[i] = keys[i];
  std::ranges::sort(sorted);
  if (const auto twin = std::ranges::adjacent_find(sorted); twin != sorted.end()) {
    throw Error("{}: utterance {} is listed twice; run fix-data-dir", path, *twin);
  }
  keys = {};
  for (const std::string& key : sorted) keys.Append(key);
  return keys;
}

}  // namespace

void Corpus::Add(std::string_view key, std::span<const int32_t> labels) {
  keys_.Append(key);
  labels_.Append(AsBytes(labels));
}

std::vector<int32_t> Corpus::Labels(int utterance) const {
  return ArrayFromBytes<std::vector<int32_t>>(labels_[utterance]);
}

std::vector<int> Corpus::ShuffledOrder(uint64_t seed) const {
  std::vector<uint64_t> draws(size());
  for (int i = 0; i < size(); ++i) draws[i] = DeriveSeed(seed, Key(i));
  std::vector<int> order(size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int i) { return std::pair(draws[i], i); });
  return order;
}

std::vector<int32_t> Corpus::JoinLabels(std::span<const int> utterances,
                                        const TokenList& tokens) const {
  const int32_t separator = tokens.separator();
  std::vector<int32_t> labels;
  for (const int utterance : utterances) {
    const std::vector<int32_t> more = Labels(utterance);
    if (separator != 0 && !labels.empty() && !more.empty() && labels.back() != separator &&
        more.front() != separator &&
        !IsWrittenJoined(tokens.UnitName(labels.back()), tokens.UnitName(more.front())))
      labels.push_back(separator);
    labels.insert(labels.end(), more.begin(), more.end());
  }
  return labels;
}

std::vector<float> Corpus::LabelCounts(int tokens) const {
  std::vector<int64_t> counts(tokens);
  for (int i = 0; i < size(); ++i) {
    const std::vector<int32_t> labels = Labels(i);
    counts[0] += std::ssize(labels) + 1;
    for (const int32_t label : labels) ++counts[label];
  }
  std::vector<float> result;
  result.reserve(tokens);
  for (const int64_t count : counts)
    result.push_back(static_cast<float>(std::max<int64_t>(count, 1)));
  return result;
}

uint64_t Corpus::Fingerprint() const {
  uint64_t hash = 0;
  for (int i = 0; i < size(); ++i) {
    hash = DeriveSeed(hash, Key(i));
    for (const int32_t label : Labels(i)) hash = DeriveSeed(hash, label);
  }
  return hash;
}

LabelTable::LabelTable(const std::string& rspecifier, int tokens) {
  TableReader<std::vector<int32_t>> reader(rspecifier);
  for (const auto& entry : reader) {
    WithContext(reader.Where(), [&] { CheckCtcLabels(entry.value, tokens); });
    labels_.Add(entry.key, AsBytes(entry.value));
  }
}

std::optional<std::vector<int32_t>> LabelTable::Find(const std::string& key, Tally& tally) const {
  if (const std::optional<std::string> bytes = labels_.Find(key))
    return ArrayFromBytes<std::vector<int32_t>>(*bytes);
  tally.Skip(key, "the labels table has no entry for it");
  return std::nullopt;
}

Corpus ReadFeatureCorpus(const std::string& dir, const LabelTable& labels) {
  Corpus corpus;
  corpus.dir = dir;
  Tally tally;
  const ScratchRows keys = ReadKeys(dir);
  for (size_t i = 0; i < keys.size(); ++i) {
    if (const auto found = labels.Find(keys[i], tally)) {
      corpus.Add(keys[i], *found);
      tally.Done();
    }
  }
  WithContext(dir, [&] { tally.RequireSome(); });
  corpus.left_out = tally.skipped();
  return corpus;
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
