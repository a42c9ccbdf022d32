#include "graph/fst/grammar-fst.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <string>
#include <unordered_map>

#include "base/error.h"
#include "base/log.h"
#include "base/strings.h"

namespace hearken {
namespace {

using Arc = Transducer::Arc;

class GrammarBuilder {
 public:
  GrammarBuilder(const NgramModel& model, const GrammarLabels& labels, double log_scale)
      : model_(model), labels_(labels), log_scale_(log_scale) {}

  Transducer Build() {
    GroupByContext();
    const int32_t start_ngram = model_.Find(NgramModel::kRoot, NgramModel::kStartWord);
    const int32_t start_label = labels_.words[NgramModel::kStartWord];
    if (start_label != 0) fst_.AddStates(1);

    states_.assign(model_.size(), Transducer::kNoState);
    for (int32_t ngram = 0; ngram < model_.size(); ++ngram) {
      // No arc leads to the start, so nothing else could carry its back-off weight.
      if (ngram == NgramModel::kRoot || !Followers(ngram).empty() ||
          (ngram == start_ngram && model_[ngram].log_backoff != 0)) {
        states_[ngram] = fst_.AddStates(1);
      }
    }
    if (labels_.words[NgramModel::kEndWord] != 0) end_state_ = fst_.AddState({}, 0);
    for (int32_t ngram = 0; ngram < model_.size(); ++ngram) {
      if (states_[ngram] != Transducer::kNoState) FillState(ngram);
    }

    const Arc entry = ArcTo(start_ngram, start_label, start_label, 0);
    if (start_label != 0) fst_.SetArcs(0, {&entry, 1});
    fst_.SetStart(start_label != 0 ? 0 : entry.next);
    return Connect(fst_);
  }

 private:
  void GroupByContext() {
    std::vector<bool> is_kept(model_.size(), true);
    std::vector<int32_t> predicted;
    offsets_.assign(model_.size() + 1, 0);
    for (int32_t ngram = 1; ngram < model_.size(); ++ngram) {
      const NgramModel::Ngram& entry = model_[ngram];
      is_kept[ngram] =
          is_kept[entry.context] && labels_.words[entry.word] != GrammarLabels::kDropped;
      if (!is_kept[ngram] || entry.word == NgramModel::kStartWord) continue;
      predicted.push_back(ngram);
      ++offsets_[entry.context];
    }
    std::partial_sum(offsets_.begin(), offsets_.end(), offsets_.begin());
    followers_.resize(predicted.size());
    for (auto ngram = predicted.rbegin(); ngram != predicted.rend(); ++ngram) {
      followers_[--offsets_[model_[*ngram].context]] = *ngram;
    }
  }

  std::span<const int32_t> Followers(int32_t context) const {
    return {followers_.data() + offsets_[context], followers_.data() + offsets_[context + 1]};
  }

  float Cost(double log_weight) const { return static_cast<float>(0 - log_scale_ * log_weight); }

  // A context that can only back off has no state: arcs go past it, and pay its weight.
  Arc ArcTo(int32_t context, int32_t input, int32_t output, double log_weight) const {
    for (; states_[context] == Transducer::kNoState; context = model_[context].suffix) {
      log_weight += model_[context].log_backoff;
    }
    return {input, output, Cost(log_weight), states_[context]};
  }

  void FillState(int32_t context) {
    arcs_.clear();
    for (const int32_t ngram : Followers(context)) {
      const int32_t label = labels_.words[model_[ngram].word];
      const float log_probability = model_[ngram].log_probability;
      if (model_[ngram].word != NgramModel::kEndWord) {
        arcs_.push_back(ArcTo(ngram, label, label, log_probability));
      } else if (label != 0) {
        arcs_.push_back({label, label, Cost(log_probability), end_state_});
      } else {
        fst_.SetFinalCost(states_[context], Cost(log_probability));
      }
    }
    if (context != NgramModel::kRoot) {
      const NgramModel::Ngram& entry = model_[context];
      arcs_.push_back(ArcTo(entry.suffix, labels_.backoff, 0, entry.log_backoff));
    }
    std::erase_if(arcs_, [](const Arc& arc) { return arc.cost == Transducer::kNever; });
    fst_.SetArcs(states_[context], arcs_);
  }

  const NgramModel& model_;
  const GrammarLabels& labels_;
  const double log_scale_;
  std::vector<int32_t> followers_;  // The n-grams that are kept, grouped by context.
  std::vector<int32_t> offsets_;    // Where each context's group starts.
  std::vector<int32_t> states_;     // For each n-gram as a context.
  int32_t end_state_ = Transducer::kNoState;
  std::vector<Arc> arcs_;
  Transducer fst_;
};

}  // namespace

Transducer MakeGrammarFst(const NgramModel& model, const GrammarLabels& labels, double log_scale) {
  return GrammarBuilder(model, labels, log_scale).Build();
}

GrammarLabels LookUpWords(const NgramModel& model, const SymbolTable& table, bool ignore_case) {
  std::unordered_map<std::string, int32_t> unclaimed;
  for (const int32_t id : ignore_case ? IdsInByteOrder(table) : std::vector<int32_t>()) {
    const std::string& symbol = table.Symbol(id);
    if (!model.words().Find(symbol) && !IsReservedWord(symbol)) {
      unclaimed.emplace(AsciiLower(symbol), id);
    }
  }
  GrammarLabels labels{.words = {0, 0}};
  for (int32_t word = NgramModel::kEndWord + 1; word < model.words().size(); ++word) {
    const std::string& symbol = model.words().Symbol(word);
    int32_t& label = labels.words.emplace_back(GrammarLabels::kDropped);
    if (IsReservedWord(symbol)) continue;
    if (const std::optional<int32_t> id = table.Find(symbol)) {
      label = *id;
    } else if (const auto match = unclaimed.extract(AsciiLower(symbol))) {
      label = match.mapped();
    }
  }
  return labels;
}

std::vector<std::string_view> DroppedWords(const NgramModel& model, const GrammarLabels& labels) {
  std::vector<std::string_view> dropped;
  for (int32_t word = 0; word < model.words().size(); ++word) {
    if (labels.words[word] == GrammarLabels::kDropped) {
      dropped.emplace_back(model.words().Symbol(word));
    }
  }
  std::stable_partition(dropped.begin(), dropped.end(), IsMarker);
  return dropped;
}

bool DropsAllSpeech(const NgramModel& model, const GrammarLabels& labels) {
  bool drops = false;
  for (int32_t word = NgramModel::kEndWord + 1; word < model.words().size(); ++word) {
    if (labels.words[word] == GrammarLabels::kDropped) {
      drops = true;
    } else if (!IsMarker(model.words().Symbol(word))) {
      return false;
    }
  }
  return drops;
}

void ReportDroppedWords(const NgramModel& model, const GrammarLabels& labels,
                        std::string_view model_name, int limit) {
  const std::vector<std::string_view> dropped = DroppedWords(model, labels);
  if (dropped.empty()) return;
  const std::string problem = fmt::format(
      "{}: {} of the {} words have no label in the symbol table{}", model_name, dropped.size(),
      model.words().size() - 2, limit == 0 ? "" : ": " + NameSome(dropped, limit));
  if (DropsAllSpeech(model, labels)) throw Error("{}; check their letter case", problem);
  LogWarning("{}; their n-grams are dropped", problem);
}

}  // namespace hearken
