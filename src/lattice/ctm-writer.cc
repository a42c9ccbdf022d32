#include "lattice/ctm-writer.h"

#include <cmath>
#include <filesystem>

#include "base/environment.h"
#include "base/log.h"
#include "base/strings.h"
#include "io/file-name.h"
#include "io/files.h"
#include "io/line-reader.h"
#include "io/specifier.h"

namespace hearken {
namespace {

constexpr int kMostDecimals = 9;
constexpr int kMostNeededDecimals = 4;

bool IsWhole(double value) { return std::abs(value - std::round(value)) < 1e-6; }

const std::string& RequireFileName(const std::string& name) {
  if (IsTableSpecifier(name)) {
    throw UsageError("a CTM is a plain file, not the table {}; give a path, or - to print it",
                     name);
  }
  return name;
}

// The file that the decoding scripts leave beside the lattices. A command's words are tried as
// paths, as for "gunzip -c dir/lat.*.gz |". Empty if there is none.
std::string FindFrameShiftFile(const std::string& rspecifier) {
  const FileName name = FileName::ForInput(ReadSpecifier::Parse(rspecifier).name);
  std::vector<std::string> paths;
  if (name.kind == FileName::Kind::kPath) paths.push_back(name.text);
  if (name.kind == FileName::Kind::kCommand) {
    for (const std::string_view word : SplitWords(name.text)) {
      std::string path(word.substr(word.rfind(':') + 1));
      std::erase_if(path, [](char c) { return c == '\'' || c == '"' || c == '|' || c == '<'; });
      if (IsRegularFile(path) || path.find_first_of("*?{") != std::string::npos)
        paths.push_back(path);
    }
  }
  // `nbest-to-ctm ark:- ... < dir/lat.ark` shows its file here.
  std::error_code is_pipe;
  if (name.kind == FileName::Kind::kStandardStream && IsRegularFile("/dev/stdin")) {
    paths.push_back(std::filesystem::canonical("/dev/stdin", is_pipe));
  }
  for (const std::string& path : paths) {
    std::string file = std::filesystem::path(path).replace_filename("frame_shift");
    if (IsRegularFile(file)) return file;
  }
  return "";
}

double ReadFrameShift(const std::string& path) {
  LineReader reader(Input::FromPath(path));
  const double shift = reader.Next() ? ParseNumber<double>(reader.line()).value_or(0) : 0;
  if (shift > 0 && shift < 1) return shift;
  throw Error(
      "{} must hold the seconds between frames, such as 0.03; correct it, or give --frame-shift",
      path);
}

}  // namespace

void CtmOptions::Register(Options& options) {
  options.Add(
      "frame-shift", &frame_shift,
      "Seconds between the network's frames, after any subsampling. If it is not given, it comes "
      "from $HEARKEN_FRAME_SHIFT, or else from a frame_shift file beside the lattices.");
  options.Add("precision", &precision,
              "Decimal places of the times. If it is not given, up to 4 are used where the frame "
              "shift needs them.");
  options.Add("print-silence", &print_silence, "Also write the gaps between words, as word 0.");
}

void CtmOptions::Complete(const Options& options, const std::string& lattice_rspecifier) {
  const std::string inherited = EnvironmentVariable("HEARKEN_FRAME_SHIFT");
  const bool inherit = !options.WasSet("frame-shift") && !inherited.empty();
  if (inherit) frame_shift = ParseNumber<double>(inherited).value_or(0);
  const bool is_given = inherit || options.WasSet("frame-shift");
  if (const std::string file = is_given ? "" : FindFrameShiftFile(lattice_rspecifier);
      !file.empty()) {
    frame_shift = ReadFrameShift(file);
  } else if (!is_given) {
    LogInfo(
        "times assume {} s frames, as no frame_shift file lies beside the lattices; give "
        "--frame-shift if the network's differ",
        frame_shift);
  }
  if (!(frame_shift > 0 && frame_shift < 1)) {
    throw UsageError("{} is {} but must be in seconds, above 0 and below 1, such as 0.03",
                     inherit ? "HEARKEN_FRAME_SHIFT" : "--frame-shift",
                     inherit ? Printable(inherited) : fmt::format("{}", frame_shift));
  }
  for (const auto& [name, digits] :
       {std::pair{"precision", precision}, std::pair{"confidence-digits", confidence_digits}}) {
    if (digits < 0 || digits > kMostDecimals) {
      throw UsageError("--{} is {} but must be from 0 to {}", name, digits, kMostDecimals);
    }
  }
  if (options.WasSet("precision")) return;
  while (precision < kMostNeededDecimals && !IsWhole(frame_shift * std::pow(10, precision))) {
    ++precision;
  }
}

CtmWriter::CtmWriter(const std::string& name, const CtmOptions& options)
    : options_(options), output_(RequireFileName(name)) {}

void CtmWriter::Write(const std::string& key, std::string_view channel,
                      const TimedWords& hypothesis) {
  const std::vector<double>& gap_confidences = hypothesis.gap_confidences;
  const double ticks = std::pow(10, options_.precision);
  const auto write = [&](const TimedWord& word) {
    // Both ends are rounded, rather than the duration, so that neighbours never overlap.
    const double begin = std::round(word.frames.begin * options_.frame_shift * ticks);
    const double end = std::round(word.frames.end * options_.frame_shift * ticks);
    if (word.word == 0 && (!options_.print_silence || end <= begin)) return;
    output_.Write(fmt::format("{} {} {:.{}f} {:.{}f} {}", key, channel, begin / ticks,
                              options_.precision, (end - begin) / ticks, options_.precision,
                              word.word));
    if (!gap_confidences.empty()) {
      output_.Write(fmt::format(" {:.{}f}", word.confidence, options_.confidence_digits));
    }
    output_.Put('\n');
  };
  const std::vector<TimedWord>& words = hypothesis.words;
  for (size_t i = 0; i <= words.size(); ++i) {
    const FrameSpan gap{i > 0 ? words[i - 1].frames.end : 0,
                        i < words.size() ? words[i].frames.begin : hypothesis.frame_count};
    write({0, gap, gap_confidences.empty() ? 1 : gap_confidences[i]});
    if (i < words.size()) write(words[i]);
  }
  if (!hypothesis.aligned && !words.empty() && unaligned_count_++ == 0) first_unaligned_ = key;
}

void CtmWriter::Close() {
  output_.Close();
  if (unaligned_count_ == 0) return;
  LogWarning(
      "lattices whose arcs are not aligned with their words: {}, the first of them {}; their "
      "times are rough; latgen-faster makes lattices that give exact ones",
      unaligned_count_, first_unaligned_);
}

std::string_view ChannelInKey(std::string_view key) {
  const std::vector<std::string_view> parts = Split(key, '-');
  return parts.size() > 2 && !parts[1].empty() ? parts[1] : "1";
}

}  // namespace hearken
