#include "lm/arpa-reader.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <tuple>
#include <utility>

#include "base/counted.h"
#include "base/log.h"
#include "base/strings.h"

namespace hearken {

ArpaReader::ArpaReader(LineReader& lines, ArpaOptions options)
    : lines_(lines), options_(std::move(options)) {
  do {
    if (!lines_.Next()) {
      throw Error("{}: no \\data\\ line; this is not an ARPA language model", name());
    }
  } while (lines_.line() != "\\data\\");
  while (NextInSection()) ParseCount();
  if (declared_.empty()) throw Error("{}: expected 'ngram 1=<count>'", lines_.Where());
}

std::span<const int64_t> ArpaReader::counts() const {
  return std::span(declared_).first(std::min<size_t>(declared_.size(), options_.max_order));
}

bool ArpaReader::Next() {
  while (true) {
    if (order_ > 0 && NextInSection()) {
      ++found_;
      if (order_ <= options_.max_order && ParseNgram() && !IsSecondEnd()) return true;
    } else if (order_ == 1 && copied_end_ && !has_end_) {
      // The copy was the only one.
      fields_ = {"", options_.end_symbol};
      std::tie(log_probability_, log_backoff_) = start_weights_;
      has_end_ = at_section_end_ = true;
      return true;
    } else if (!NextSection()) {
      break;
    }
  }
  if (lines_.line() != "\\end\\") throw Unexpected("\\end\\");
  while (lines_.Next()) continue;  // A command that fed us may yet fail.

  if (!has_start_) {
    throw Error("{}: no unigram for the start of a sentence, {}; add the line '-99 {}'", name(),
                options_.start_symbol, options_.start_symbol);
  }
  if (skipped_ > 0) LogWarning("{}: skipped {}", name(), Counted(skipped_, "n-gram"));
  if (has_top_order_backoff_) {
    LogWarning("{}: ignoring the back-off weights of the highest order", name());
  }
  return false;
}

// A widely used recipe for KenLM's files adds an end of sentence by copying the line of <s>, though
// there is one already. The copy is held back until that is known.
bool ArpaReader::IsSecondEnd() {
  if (order_ > 1) return false;
  const std::pair weights{log_probability_, log_backoff_};
  if (fields_[1] == options_.start_symbol) start_weights_ = weights;
  if (fields_[1] != options_.end_symbol) return false;
  const bool is_copy = has_start_ && weights == start_weights_ && !copied_end_;
  copied_end_ |= is_copy;
  has_end_ |= !is_copy;
  return is_copy;
}

bool ArpaReader::NextInSection() {
  if (std::exchange(at_section_end_, false)) return false;
  if (!lines_.Next()) {
    throw Error("{}: the file ends before its \\end\\ line; it was cut short", name());
  }
  return !lines_.line().starts_with('\\');
}

bool ArpaReader::NextSection() {
  if (order_ > 0 && found_ != declared_[order_ - 1]) {
    LogWarning("{}: the header promises {} {}-grams but there are {}", name(),
               declared_[order_ - 1], order_, found_);
  }
  found_ = 0;
  while (++order_ <= std::ssize(declared_)) {
    const std::string mark = fmt::format("\\{}-grams:", order_);
    if (lines_.line() == mark) return true;
    if (declared_[order_ - 1] != 0) throw Unexpected(mark);
  }
  return false;
}

Error ArpaReader::Unexpected(std::string_view expected) const {
  return Error("{}: expected {} but found '{}'", lines_.Where(), expected,
               Printable(lines_.line()));
}

void ArpaReader::ParseCount() {
  constexpr std::string_view kKeyword = "ngram";
  const int order = static_cast<int>(declared_.size()) + 1;
  const std::string_view line = lines_.line();
  const size_t equals = line.find('=');
  std::optional<int64_t> count;
  if (equals != std::string_view::npos && line.starts_with(kKeyword) &&
      ParseNumber<int>(Trim(line.substr(0, equals).substr(kKeyword.size()))) == order) {
    count = ParseNumber<int64_t>(Trim(line.substr(equals + 1)));
  }
  if (!count || *count < 0) throw Unexpected(fmt::format("'ngram {}=<count>'", order));
  if (order > NgramModel::kMaxOrder) {
    throw Error("{}: orders above {} are not supported", lines_.Where(), NgramModel::kMaxOrder);
  }
  declared_.push_back(*count);
}

// At spaces and tabs only: a word that is some other control character must keep its column.
void ArpaReader::SplitLine() {
  const std::string_view line = lines_.line();
  fields_.clear();
  size_t begin = 0;
  for (size_t end = 0; end <= line.size(); ++end) {
    if (end < line.size() && line[end] != ' ' && line[end] != '\t') continue;
    if (end > begin) fields_.push_back(line.substr(begin, end - begin));
    begin = end + 1;
  }
}

float ArpaReader::ParseLogarithm(std::string_view field, std::string_view what) const {
  constexpr double kLargest = 1e30;  // Leaves room to add costs up in a float.
  const std::optional<double> value = ParseNumber<double>(field);
  if (!value || !(*value < kLargest)) {
    throw Error("{}: expected a base-10 log {} but found '{}'", lines_.Where(), what,
                Printable(field));
  }
  return *value < -kLargest ? -INFINITY : static_cast<float>(*value);
}

// Says whether the n-gram is of use.
bool ArpaReader::ParseNgram() {
  SplitLine();
  const bool has_backoff = std::ssize(fields_) == order_ + 2;
  if (!has_backoff && std::ssize(fields_) != order_ + 1) {
    throw Unexpected(fmt::format("a log probability, a {}-gram and at most one weight", order_));
  }
  log_probability_ = ParseLogarithm(fields_[0], "probability");
  log_backoff_ = has_backoff ? ParseLogarithm(fields_.back(), "back-off weight") : 0;
  const bool is_top_order = order_ == std::ssize(declared_);
  has_top_order_backoff_ |= is_top_order && log_backoff_ != 0;
  if (is_top_order || order_ == options_.max_order) log_backoff_ = 0;

  for (int i = 1; i <= order_; ++i) {
    if (i > 1 && fields_[i] == options_.start_symbol) return false;
    if (i < order_ && fields_[i] == options_.end_symbol) return false;
    if (std::ranges::any_of(fields_[i], [](char c) { return IsSpace(c); })) {
      Skip("a word holds a control character");
      return false;
    }
  }
  has_start_ |= order_ == 1 && fields_[1] == options_.start_symbol;
  return true;
}

void ArpaReader::Skip(std::string_view reason) {
  if (++skipped_ <= options_.max_warnings || options_.max_warnings < 0) {
    LogWarning("{}: skipping '{}': {}", lines_.Where(), Printable(lines_.line()), reason);
  }
}

}  // namespace hearken
