#pragma once
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "lm/arpa.h"

namespace hearken {

// Streams the n-grams of an ARPA file, shortest first, without those that no sentence can hold.
class ArpaReader {
 public:
  // Reads the header. `lines` must outlive this object.
  explicit ArpaReader(LineReader& lines, ArpaOptions options = {});

  const std::string& name() const { return lines_.name(); }

  // What the header promises of each order, up to options.max_order.
  std::span<const int64_t> counts() const;

  // Moves to the next n-gram. At the end, warns of what was skipped and returns false.
  bool Next();

  // Valid until the next call to Next. Logs are base 10, and may be minus infinity.
  std::span<const std::string_view> words() const { return std::span(fields_).subspan(1, order_); }
  float log_probability() const { return log_probability_; }
  float log_backoff() const { return log_backoff_; }

  // Names and counts this n-gram as one whose context is not in the file.
  void SkipForContext() { Skip("the model lacks its context"); }

 private:
  bool NextInSection();
  bool NextSection();
  Error Unexpected(std::string_view expected) const;
  void ParseCount();
  void SplitLine();
  float ParseLogarithm(std::string_view field, std::string_view what) const;
  bool ParseNgram();
  bool IsSecondEnd();
  void Skip(std::string_view reason);

  LineReader& lines_;
  ArpaOptions options_;
  std::vector<int64_t> declared_;  // The header's count of each order.
  int order_ = 0;
  int64_t found_ = 0;  // Of this order.
  std::vector<std::string_view> fields_;
  float log_probability_ = 0;
  float log_backoff_ = 0;
  int64_t skipped_ = 0;
  bool has_start_ = false;
  std::pair<float, float> start_weights_;
  bool has_end_ = false;
  bool copied_end_ = false;
  bool at_section_end_ = false;  // The line that ends it has been read.
  bool has_top_order_backoff_ = false;
};

}  // namespace hearken
