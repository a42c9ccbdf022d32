#include "lexicon/id-counts.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "base/log.h"
#include "base/tally.h"
#include "table/table.h"
#include "text/symbol-table.h"

namespace hearken {
namespace {

// Far above any network's outputs. It keeps a stray number from taking all memory.
constexpr int32_t kIdLimit = 1 << 24;

class IdCounter {
 public:
  explicit IdCounter(const IdCountOptions& options) : counts_(options.counts_dim) {
    if (!options.frame_weights.empty()) frame_weights_.emplace(options.frame_weights);
    if (!options.utterance_weights.empty()) utterance_weights_.emplace(options.utterance_weights);
  }

  void Add(const std::string& key, const std::vector<int32_t>& ids) {
    const float* scale = utterance_weights_ ? utterance_weights_->Find(key) : nullptr;
    if (utterance_weights_ && scale == nullptr) return tally_.Skip(key, "--utt-weights lacks it");
    const std::vector<float>* weights = frame_weights_ ? frame_weights_->Find(key) : nullptr;
    if (frame_weights_ && weights == nullptr) return tally_.Skip(key, "--frame-weights lacks it");
    if (weights != nullptr && weights->size() != ids.size()) {
      throw Error("it has {} ids but {} frame weights; give one for each", ids.size(),
                  weights->size());
    }
    for (size_t i = 0; i < ids.size(); ++i) {
      if (ids[i] < 0 || ids[i] >= kIdLimit) {
        throw Error("the id {} is not from 0 to {}; give a table of labels or alignments", ids[i],
                    kIdLimit - 1);
      }
      const double weight = (scale != nullptr ? *scale : 1.0) * (weights ? (*weights)[i] : 1.0);
      if (!(weight >= 0 && std::isfinite(weight))) {
        throw Error("it has the weight {:g}; weights must be finite and at least 0", weight);
      }
      if (ids[i] >= std::ssize(counts_)) counts_.resize(ids[i] + 1);
      counts_[ids[i]] += weight;
    }
    tally_.Done();
  }

  std::vector<double> Finish() {
    if (frame_weights_) frame_weights_->Close();
    if (utterance_weights_) utterance_weights_->Close();
    tally_.Finish();
    return std::move(counts_);
  }

 private:
  std::vector<double> counts_;
  std::optional<RandomAccessTableReader<std::vector<float>>> frame_weights_;
  std::optional<RandomAccessTableReader<float>> utterance_weights_;
  Tally tally_;
};

}  // namespace

void IdCountOptions::Register(Options& options) {
  options.Add("counts-dim", &counts_dim,
              "Write at least this many counts; give the network's outputs, in case the last "
              "unit never occurs.");
  options.Add("frame-weights", &frame_weights, "Table of vectors, with a weight for each id.");
  options.Add("utt-weights", &utterance_weights, "Table with a weight for each utterance.");
  options.Add("symbol-table", &symbol_table,
              "Log each count with its id's symbol from this table, such as units.txt.");
}

std::vector<float> CountIds(const IdCountOptions& options, const std::string& rspecifier) {
  if (options.counts_dim < 0 || options.counts_dim > kIdLimit) {
    throw UsageError("--counts-dim is {} but must be from 0 to {}", options.counts_dim, kIdLimit);
  }
  const bool named = !options.symbol_table.empty();
  const SymbolTable symbols = named ? SymbolTable::Read(options.symbol_table) : SymbolTable();
  TableReader<std::vector<int32_t>> reader(rspecifier);
  IdCounter counter(options);
  for (const auto& entry : reader) {
    WithContext(reader.Where(), [&] { counter.Add(entry.key, entry.value); });
  }
  const std::vector<double> counts = counter.Finish();
  const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
  if (total == 0) throw Error("{} holds nothing to count; check the step that made it", rspecifier);

  std::vector<float> raised;
  for (int32_t id = 0; id < std::ssize(counts); ++id) {
    const std::string* symbol = symbols.FindSymbol(id);
    LogVerbose(named ? 0 : 1, "id {}{}: {:.9g} ({:.3g}%)", id, symbol ? ' ' + *symbol : "",
               counts[id], 100 * counts[id] / total);
    raised.push_back(counts[id] == 0 ? 1 : static_cast<float>(counts[id]));
  }
  if (const auto unseen = std::count(counts.begin(), counts.end(), 0)) {
    LogWarning("ids that never occur count once: {}, the first of them {}", unseen,
               std::find(counts.begin(), counts.end(), 0) - counts.begin());
  }
  return raised;
}

}  // namespace hearken
