#pragma once
#include <cstdint>
#include <string>
#include <string_view>

#include "base/options.h"
#include "io/output.h"
#include "lattice/word-times.h"

namespace hearken {

struct CtmOptions {
  double frame_shift = 0.01;  // Seconds.
  int precision = 2;
  bool print_silence = false;
  int confidence_digits = 2;  // Not among the registered options.

  void Register(Options& options);

  // Fills in what the parsed `options` left unset: the frame shift from HEARKEN_FRAME_SHIFT or
  // else from a frame_shift file beside the lattices, and the decimals that it needs. Throws
  // UsageError.
  void Complete(const Options& options, const std::string& lattice_rspecifier);
};

// Writes "key channel start duration word-id [confidence]" lines, with times in seconds.
class CtmWriter {
 public:
  // `name` is an extended file name.
  CtmWriter(const std::string& name, const CtmOptions& options);

  void Write(const std::string& key, std::string_view channel, const TimedWords& hypothesis);

  // Publishes the file, and warns if some times were rough.
  void Close();

 private:
  CtmOptions options_;
  Output output_;
  int64_t unaligned_count_ = 0;
  std::string first_unaligned_;
};

// The text between a key's first two dashes, which Eesen's lattice-to-ctm-conf takes for the
// channel; "1" if there is none.
std::string_view ChannelInKey(std::string_view key);

}  // namespace hearken
