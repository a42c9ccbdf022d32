#pragma once
#include <cstdint>
#include <string>
#include <string_view>

namespace hearken {

// The one policy for items that cannot be used: each is named with its reason and counted, and
// a run that could use nothing fails.
class Tally {
 public:
  // `noun` is singular and takes a plain -s in the plural.
  explicit Tally(std::string_view noun = "utterance") : noun_(noun) {}

  void Done(int64_t count = 1) { done_ += count; }

  // Warns "skipping <noun> <key>: <reason>".
  void Skip(std::string_view key, std::string_view reason);

  int64_t done() const { return done_; }
  int64_t skipped() const { return skipped_; }

  // Throws if nothing was done. Call it before closing the outputs, so that a failed run
  // publishes none.
  void RequireSome() const;

  // Logs the counts. Call it after closing the outputs, so that it never precedes a failure.
  void Report() const;

  // RequireSome, Close on each output, Report.
  template <typename... Outputs>
  void Finish(Outputs&... outputs) const {
    RequireSome();
    (outputs.Close(), ...);
    Report();
  }

 private:
  std::string noun_;
  int64_t done_ = 0;
  int64_t skipped_ = 0;
};

}  // namespace hearken
