#include "graph/compact/ngram-table.h"

#include <algorithm>
#include <numbers>
#include <tuple>

#include "base/error.h"
#include "base/strings.h"

namespace hearken {
namespace {

constexpr int32_t kDropped = -1;
constexpr int32_t kStartWord = 0;
constexpr int32_t kEndWord = 1;
constexpr float kNever = CompactWriter::kNever;

float Cost(float log_weight) { return static_cast<float>(0 - std::numbers::ln10 * log_weight); }

}  // namespace

// Words are numbered in the order of the file, so that the n-grams of most files need no sorting.
class NgramTable::Loader {
 public:
  Loader(NgramTable& table, ArpaReader& reader, const SymbolTable& lexicon_words,
         const Respell& respell, const PairMap* pairs)
      : table_(table),
        reader_(reader),
        lexicon_words_(lexicon_words),
        respell_(respell),
        pairs_(pairs) {}

  void Load() {
    table_.ngrams_.push_back({kMissing, kDropped, 0, 0});
    table_.contexts_.resize(2);
    names_.Add(kSentenceStart);
    names_.Add(kSentenceEnd);
    words_ = {kStartWord, kEndWord};
    table_.labels_ = {0, 0};
    table_.label_words_.assign(lexicon_words_.id_limit(), kDropped);

    for (size_t order = 1; reader_.Next(); Add()) {
      for (; order < reader_.words().size(); ++order) {
        FinishOrder();
        AddContexts(table_.ngrams_.size());
      }
    }
    FinishOrder();
    AddContexts(kStartContext + 1);
    if (!has_end_) {
      throw Error("{}: no sentence can end; give {} a probability", reader_.name(), kSentenceEnd);
    }
  }

 private:
  // A word of the last n-gram's context, and the n-gram that ends with it.
  struct Prefix {
    std::string name;
    int32_t word = kDropped;  // As it is before the first word.
    uint32_t ngram = kMissing;
    bool is_dropped = false;
  };

  int32_t Word(std::string_view name) {
    const int32_t id = names_.Add(name);
    if (id < std::ssize(words_)) return words_[id];
    const std::string form = respell_ ? respell_(name) : std::string(name);
    const std::optional<int32_t> label = lexicon_words_.Find(form);
    if (!label || IsReservedWord(form)) {
      table_.dropped_words_.push_back(form);
      return words_.emplace_back(kDropped);
    }
    int32_t& word = table_.label_words_[*label];
    merges_words_ |= word != kDropped;
    if (word == kDropped) {
      word = static_cast<int32_t>(table_.labels_.size());
      table_.labels_.push_back(*label);
    }
    return words_.emplace_back(word);
  }

  bool IsDropped(const Prefix& context, int32_t word) const {
    if (context.is_dropped || word == kDropped) return true;
    return pairs_ != nullptr && context.word != kDropped &&
           pairs_->Find(table_.labels_[context.word], table_.labels_[word]) == PairMap::kMissing;
  }

  void Add() {
    const std::span<const std::string_view> words = reader_.words();
    const size_t length = words.size() - 1;
    prefixes_.resize(length + 1);
    prefixes_[0].ngram = 0;
    size_t same = 0;
    while (same < length && prefixes_[same + 1].name == words[same]) ++same;
    for (; same < length; ++same) {
      const Prefix& shorter = prefixes_[same];
      Prefix& prefix = prefixes_[same + 1];
      const int32_t word = Word(words[same]);
      prefix.name = words[same];
      prefix.ngram = shorter.ngram == kMissing ? kMissing : table_.Find(shorter.ngram, word);
      prefix.word = word;
      prefix.is_dropped = IsDropped(shorter, word);
    }
    const Prefix& context = prefixes_[length];
    const int32_t word = Word(words.back());
    has_end_ |= word == kEndWord && reader_.log_probability() != -kNever;
    if (IsDropped(context, word)) return;
    if (context.ngram == kMissing) return reader_.SkipForContext();
    if (table_.ngrams_.size() == kMissing) {
      throw Error("{}: the model has too many n-grams; prune it", reader_.name());
    }
    if (table_.ngrams_.size() == table_.ngrams_.capacity() && pairs_ == nullptr) MakeRoom();
    table_.ngrams_.push_back(
        {context.ngram, word, Cost(reader_.log_probability()), Cost(reader_.log_backoff())});
  }

  // The header's counts are believed in steps, each once a fixed share of it has been read. The
  // last step fits the model exactly, and copies only that share.
  void MakeRoom() {
    constexpr size_t kStep = 16;
    size_t room = 1;
    for (const int64_t count : reader_.counts()) room += std::min<int64_t>(count, kMissing);
    while (room / kStep > table_.ngrams_.size()) room /= kStep;
    table_.ngrams_.reserve(room);
  }

  // Sorts the n-grams that were just read, and tells their contexts where they are.
  void FinishOrder() {
    std::vector<Ngram>& ngrams = table_.ngrams_;
    std::vector<Context>& contexts = table_.contexts_;
    const auto key = [](const Ngram& ngram) {
      return uint64_t{ngram.context} << 32 | static_cast<uint32_t>(ngram.word);
    };
    const std::span<Ngram> fresh = std::span(ngrams).subspan(order_begin_);
    if (!std::ranges::is_sorted(fresh, {}, key)) std::ranges::sort(fresh, {}, key);

    size_t size = order_begin_;
    for (const Ngram& ngram : fresh) {
      Ngram& last = ngrams[size - 1];
      if (key(last) != key(ngram)) {
        ngrams[size++] = ngram;
      } else if (!merges_words_) {
        throw Error("{}: the n-gram '{}' is listed twice; remove one", reader_.name(),
                    Printable(Name(ngram)));
      } else if (std::tie(ngram.cost, ngram.backoff_cost) <
                 std::tie(last.cost, last.backoff_cost)) {
        last = ngram;
      }
    }
    ngrams.resize(size);

    size_t follower = order_begin_;
    for (size_t context = context_begin_; context < contexts.size(); ++context) {
      while (follower < size && ngrams[follower].context < context) ++follower;
      contexts[context].first_follower = static_cast<uint32_t>(follower);
    }
    context_begin_ = std::exchange(order_begin_, size);
  }

  // Makes the first `count` n-grams contexts. The new ones have no followers yet.
  void AddContexts(size_t count) {
    std::vector<Context>& contexts = table_.contexts_;
    contexts.reserve(count + 1);
    while (contexts.size() <= std::min(count, table_.ngrams_.size())) {
      contexts.back().suffix = table_.FindSuffix(table_.ngrams_[contexts.size() - 1]);
      contexts.push_back({.first_follower = contexts.back().first_follower});
    }
  }

  std::string Name(const Ngram& ngram) const {
    const std::string& word =
        names_.Symbol(static_cast<int32_t>(std::ranges::find(words_, ngram.word) - words_.begin()));
    return ngram.context == 0 ? word : Name(table_.ngrams_[ngram.context]) + " " + word;
  }

  NgramTable& table_;
  ArpaReader& reader_;
  const SymbolTable& lexicon_words_;
  const Respell& respell_;
  const PairMap* const pairs_;
  SymbolTable names_;           // As the file spells them.
  std::vector<int32_t> words_;  // For each name.
  bool merges_words_ = false;
  bool has_end_ = false;
  std::vector<Prefix> prefixes_;  // By length.
  size_t order_begin_ = 1;        // The first n-gram of the order that is being read,
  size_t context_begin_ = 0;      // and of the one below.
};

double NgramTable::EstimateBytes(std::span<const int64_t> counts) {
  constexpr double kForEachWord = 400;  // In tables of names, and in the tree of the unigrams.
  constexpr double kForChecksums = 1;
  double bytes = kForEachWord * static_cast<double>(counts[0]);
  for (size_t order = 1; order <= counts.size(); ++order) {
    const size_t as_context = order < counts.size() ? sizeof(Context) + sizeof(compact::State) : 0;
    bytes += (sizeof(Ngram) + kForChecksums + as_context) * static_cast<double>(counts[order - 1]);
  }
  return bytes;
}

NgramTable::NgramTable(ArpaReader& reader, const SymbolTable& lexicon_words, const Respell& respell,
                       const PairMap* pairs) {
  Loader(*this, reader, lexicon_words, respell, pairs).Load();
  // The reader has seen to it that <s>, the lowest word, is the first unigram.
  for (uint32_t context = 0; context + 1 < contexts_.size(); ++context) {
    if (context <= kStartContext || !Followers(context).empty()) {
      contexts_[context].state = state_count_++;
    }
  }
}

std::span<const NgramTable::Ngram> NgramTable::Followers(uint32_t context) const {
  return {ngrams_.data() + contexts_[context].first_follower,
          ngrams_.data() + contexts_[context + 1].first_follower};
}

uint32_t NgramTable::Find(uint32_t context, int32_t word) const {
  const std::span<const Ngram> followers = Followers(context);
  if (followers.empty()) return kMissing;
  // Free of branches, which would be mispredicted half the time.
  const Ngram* found = followers.data();
  for (size_t count = followers.size(); count > 1; count -= count / 2) {
    found += found[count / 2].word <= word ? count / 2 : 0;
  }
  return found->word == word ? static_cast<uint32_t>(found - ngrams_.data()) : kMissing;
}

uint32_t NgramTable::FindSuffix(const Ngram& ngram) const {
  for (uint32_t context = ngram.context; context != 0;) {
    context = contexts_[context].suffix;
    if (const uint32_t suffix = Find(context, ngram.word); suffix != kMissing) return suffix;
  }
  return 0;
}

// A context that can only back off has no state: arcs go past it, and pay its weight.
uint32_t NgramTable::NextContext(uint32_t ngram, float& cost) const {
  if (ngram + 1 >= contexts_.size()) {
    cost += ngrams_[ngram].backoff_cost;
    ngram = FindSuffix(ngrams_[ngram]);
  }
  for (; contexts_[ngram].state == compact::kNoState; ngram = contexts_[ngram].suffix) {
    cost += ngrams_[ngram].backoff_cost;
  }
  return ngram;
}

int32_t NgramTable::WordOf(int32_t label) const {
  return label > 0 && label < std::ssize(label_words_) ? label_words_[label] : kDropped;
}

uint32_t NgramTable::FindWithBackoff(uint32_t context, int32_t word, float& cost) const {
  for (;; context = contexts_[context].suffix) {
    const uint32_t ngram = Find(context, word);
    if (ngram != kMissing) cost += ngrams_[ngram].cost;
    if (ngram != kMissing || context == 0) return ngram;
    cost += ngrams_[context].backoff_cost;
  }
}

bool NgramTable::Advance(uint32_t& context, int32_t label, float& cost) const {
  const uint32_t ngram = FindWithBackoff(context, WordOf(label), cost);
  context = ngram != kMissing ? NextContext(ngram, cost) : 0;
  return ngram != kMissing;
}

float NgramTable::EndCost(uint32_t context) const {
  float cost = 0;
  return FindWithBackoff(context, kEndWord, cost) != kMissing ? cost : kNever;
}

float NgramTable::RareWordCost() const {
  std::vector<float> costs;
  for (const Ngram& unigram : Followers(0)) {
    if (unigram.word > kEndWord && unigram.cost != kNever) costs.push_back(unigram.cost);
  }
  if (costs.empty()) return kNever;
  const auto median = costs.begin() + std::ssize(costs) / 2;
  std::nth_element(costs.begin(), median, costs.end());
  return *median;
}

void NgramTable::WriteStates(CompactWriter& writer) const {
  writer.ReserveStates(state_count_);
  CompactWriter::WordState state;
  for (uint32_t context = 0; context + 1 < contexts_.size(); ++context) {
    if (contexts_[context].state == compact::kNoState) continue;
    state.arcs.clear();
    state.final_cost = kNever;
    for (const Ngram& ngram : Followers(context)) {
      if (ngram.word == kEndWord) state.final_cost = ngram.cost;
      if (ngram.word <= kEndWord) continue;
      float cost = ngram.cost;
      const uint32_t next = NextContext(static_cast<uint32_t>(&ngram - ngrams_.data()), cost);
      if (cost != kNever) state.arcs.push_back({labels_[ngram.word], cost, contexts_[next].state});
    }
    float cost = context == 0 ? kNever : ngrams_[context].backoff_cost;
    const uint32_t backoff = contexts_[NextContext(contexts_[context].suffix, cost)].state;
    state.backoff = cost != kNever ? backoff : compact::kNoState;
    state.backoff_cost = cost != kNever ? cost : 0;
    writer.AddState(state);
  }
}

}  // namespace hearken
