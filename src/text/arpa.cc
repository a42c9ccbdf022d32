#include "text/arpa.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/log.h"
#include "base/strings.h"

namespace hearken {
namespace {

class ArpaParser {
 public:
  ArpaParser(LineReader& reader, const ArpaOptions& options)
      : reader_(reader), options_(options), model_(options.start_symbol, options.end_symbol) {}

  NgramModel Parse() {
    do {
      if (!reader_.Next()) {
        throw Error("{}: no \\data\\ line; this is not an ARPA language model", reader_.name());
      }
    } while (reader_.line() != "\\data\\");
    while (NextInSection()) ParseCount();
    if (declared_.empty()) throw Error("{}: expected 'ngram 1=<count>'", reader_.Where());

    for (int order = 1; order <= std::ssize(declared_); ++order) ParseSection(order);
    if (reader_.line() != "\\end\\") throw Unexpected("\\end\\");
    while (reader_.Next()) continue;  // A command that fed us may yet fail.

    if (model_.Find(NgramModel::kRoot, NgramModel::kStartWord) == NgramModel::kMissing) {
      throw Error("{}: no unigram for the start of a sentence, {}; add the line '-99 {}'",
                  reader_.name(), options_.start_symbol, options_.start_symbol);
    }
    if (skipped_ > 0) LogWarning("{}: n-grams skipped: {}", reader_.name(), skipped_);
    if (has_top_order_backoff_) {
      LogWarning("{}: ignoring the back-off weights of the highest order", reader_.name());
    }
    return std::move(model_);
  }

 private:
  bool NextInSection() {
    if (!reader_.Next()) {
      throw Error("{}: the file ends before its \\end\\ line; it was cut short", reader_.name());
    }
    return !reader_.line().starts_with('\\');
  }

  Error Unexpected(std::string_view expected) const {
    return Error("{}: expected {} but found '{}'", reader_.Where(), expected,
                 Printable(reader_.line()));
  }

  void ParseCount() {
    constexpr std::string_view kKeyword = "ngram";
    const int order = static_cast<int>(declared_.size()) + 1;
    const std::vector<std::string_view> sides = Split(reader_.line(), '=');
    std::optional<int64_t> count;
    if (sides.size() == 2 && sides[0].starts_with(kKeyword) &&
        ParseNumber<int>(Trim(sides[0].substr(kKeyword.size()))) == order) {
      count = ParseNumber<int64_t>(Trim(sides[1]));
    }
    if (!count || *count < 0) throw Unexpected(fmt::format("'ngram {}=<count>'", order));
    if (order > NgramModel::kMaxOrder) {
      throw Error("{}: orders above {} are not supported", reader_.Where(), NgramModel::kMaxOrder);
    }
    declared_.push_back(*count);
  }

  void ParseSection(int order) {
    const int64_t declared = declared_[order - 1];
    if (const std::string mark = fmt::format("\\{}-grams:", order); reader_.line() != mark) {
      if (declared == 0) return;
      throw Unexpected(mark);
    }
    int64_t found = 0;
    for (; NextInSection(); ++found) {
      if (order <= options_.max_order) ParseNgram(order);
    }
    if (found != declared) {
      LogWarning("{}: the header promises {} {}-grams but there are {}", reader_.name(), declared,
                 order, found);
    }
  }

  // At spaces and tabs only: a word that is some other control character must keep its column.
  void SplitLine() {
    const std::string_view line = reader_.line();
    fields_.clear();
    size_t begin = 0;
    for (size_t end = 0; end <= line.size(); ++end) {
      if (end < line.size() && line[end] != ' ' && line[end] != '\t') continue;
      if (end > begin) fields_.push_back(line.substr(begin, end - begin));
      begin = end + 1;
    }
  }

  float ParseLogarithm(std::string_view field, std::string_view what) const {
    constexpr double kLargest = 1e30;  // Leaves room to add costs up in a float.
    const std::optional<double> value = ParseNumber<double>(field);
    if (!value || !(*value < kLargest)) {
      throw Error("{}: expected a base-10 log {} but found '{}'", reader_.Where(), what,
                  Printable(field));
    }
    return *value < -kLargest ? -INFINITY : static_cast<float>(*value);
  }

  void ParseNgram(int order) {
    SplitLine();
    const bool has_backoff = std::ssize(fields_) == order + 2;
    if (!has_backoff && std::ssize(fields_) != order + 1) {
      throw Unexpected(fmt::format("a log probability, a {}-gram and at most one weight", order));
    }
    const float log_probability = ParseLogarithm(fields_[0], "probability");
    float log_backoff = has_backoff ? ParseLogarithm(fields_.back(), "back-off weight") : 0;
    const bool is_top_order = order == std::ssize(declared_);
    has_top_order_backoff_ |= is_top_order && log_backoff != 0;
    if (is_top_order || order == options_.max_order) log_backoff = 0;

    const std::span<const std::string_view> words(&fields_[1], order);
    for (int i = 0; i < order; ++i) {
      if (i > 0 && words[i] == options_.start_symbol) return;
      if (i < order - 1 && words[i] == options_.end_symbol) return;
      if (std::ranges::any_of(words[i], IsSpace)) return Skip("a word holds a control character");
    }
    const int32_t context = FindContext(words.first(order - 1));
    if (context == NgramModel::kMissing) return Skip("the model lacks its context");

    const int32_t next = model_.size();
    if (model_.Add(context, model_.AddWord(words.back())) != next) {
      throw Error("{}: the n-gram in '{}' is listed twice; remove one", reader_.Where(),
                  Printable(reader_.line()));
    }
    model_[next].log_probability = log_probability;
    model_[next].log_backoff = log_backoff;
  }

  int32_t FindContext(std::span<const std::string_view> words) const {
    int32_t context = NgramModel::kRoot;
    for (const std::string_view word : words) {
      context = model_.Find(context, model_.words().Find(word).value_or(NgramModel::kMissing));
      if (context == NgramModel::kMissing) break;
    }
    return context;
  }

  void Skip(std::string_view reason) {
    if (++skipped_ <= options_.max_warnings || options_.max_warnings < 0) {
      LogWarning("{}: skipping '{}': {}", reader_.Where(), Printable(reader_.line()), reason);
    }
  }

  LineReader& reader_;
  const ArpaOptions& options_;
  NgramModel model_;
  std::vector<int64_t> declared_;  // The header's count of each order.
  std::vector<std::string_view> fields_;
  int64_t skipped_ = 0;
  bool has_top_order_backoff_ = false;
};

void WriteLogarithm(float value, Output& output) {
  char text[32];
  output.Write(text, std::to_chars(text, text + sizeof text, value).ptr - text);
}

void WriteWords(const NgramModel& model, int32_t ngram, Output& output) {
  if (model[ngram].order > 1) {
    WriteWords(model, model[ngram].context, output);
    output.Put(' ');
  }
  output.Write(model.words().Symbol(model[ngram].word));
}

}  // namespace

NgramModel ReadArpa(LineReader& reader, const ArpaOptions& options) {
  return ArpaParser(reader, options).Parse();
}

void WriteArpa(const NgramModel& model, Output& output) {
  std::vector<std::vector<int32_t>> by_order(model.order() + 1);
  for (int32_t ngram = 0; ngram < model.size(); ++ngram) {
    by_order[model[ngram].order].push_back(ngram);
  }
  std::vector<int32_t> word_rank(model.words().size());
  for (int32_t rank = 0; const int32_t word : IdsInByteOrder(model.words())) {
    word_rank[word] = rank++;
  }

  output.Write("\\data\\\n");
  for (int order = 1; order <= model.order(); ++order) {
    output.Write(fmt::format("ngram {}={}\n", order, by_order[order].size()));
  }
  std::vector<int32_t> ngram_rank(model.size());
  for (int order = 1; order <= model.order(); ++order) {
    std::ranges::sort(by_order[order], {}, [&](int32_t ngram) {
      return std::pair(ngram_rank[model[ngram].context], word_rank[model[ngram].word]);
    });
    output.Write(fmt::format("\n\\{}-grams:\n", order));
    for (int32_t rank = 0; const int32_t ngram : by_order[order]) {
      ngram_rank[ngram] = rank++;
      WriteLogarithm(model[ngram].log_probability, output);
      output.Put('\t');
      WriteWords(model, ngram, output);
      if (model[ngram].log_backoff != 0) {
        output.Put('\t');
        WriteLogarithm(model[ngram].log_backoff, output);
      }
      output.Put('\n');
    }
  }
  output.Write("\n\\end\\\n");
}

NgramModel ReadArpaFile(const std::string& name) {
  LineReader reader(name);
  return ReadArpa(reader);
}

void WriteArpaFile(const NgramModel& model, const std::string& name) {
  Output output(name);
  WriteArpa(model, output);
  output.Close();
  LogInfo("wrote {} n-grams up to order {}, over {} words", model.size() - 1, model.order(),
          model.words().size() - 2);
}

}  // namespace hearken
