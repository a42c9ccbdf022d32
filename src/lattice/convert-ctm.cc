#include "lattice/convert-ctm.h"

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/log.h"
#include "base/strings.h"
#include "base/tally.h"
#include "datadir/data-dir-findings.h"
#include "datadir/data-dir.h"
#include "io/line-reader.h"
#include "io/output.h"
#include "table/segment-line.h"

namespace hearken {
namespace {

// The last frame can reach this far past its segment, when frames are subsampled.
constexpr double kOverhangSeconds = 0.1;

double ParseCtmTime(std::string_view text) {
  const double seconds = ParseSeconds(text);
  if (seconds < 0) throw Error("'{}' is not a time, since it is negative", text);
  return seconds;
}

int Decimals(std::string_view number) {
  const size_t point = number.find('.');
  return point == std::string_view::npos ? 0 : static_cast<int>(number.size() - point - 1);
}

class CtmConverter {
 public:
  explicit CtmConverter(const CtmConversion& conversion)
      : segments_(CheckedAs(DataFile::Read(conversion.segments), "segments")),
        recordings_(
            CheckedAs(DataFile::Read(conversion.reco2file_and_channel), "reco2file_and_channel")),
        skip_unknown_(conversion.skip_unknown),
        output_(conversion.output) {}

  void Convert(std::string_view line) {
    if (line.starts_with(";;")) return output_.Write(std::string(line) + '\n');
    const std::vector<std::string_view> fields = SplitWords(line);
    if (fields.size() < 5) {
      throw Error("expected 'utterance channel start duration word' but found '{}'",
                  Printable(line));
    }
    const std::string key(fields[0]);
    const double start = ParseCtmTime(fields[2]);
    const double duration = ParseCtmTime(fields[3]);
    const DataFile::Line* segment = segments_.Find(key);
    if (segment == nullptr) return SkipUnknown(key);
    const SegmentLine cut = SegmentLine::Parse(segment->value);
    const DataFile::Line* recording = recordings_.Find(cut.recording);
    if (recording == nullptr) {
      throw Error("{} lacks {}, the recording of utterance {}; add it there", recordings_.path,
                  cut.recording, key);
    }
    const double overhang = cut.end ? cut.start + start + duration - *cut.end : 0;
    if (overhang > kOverhangSeconds && late_.insert(key).second) {
      LogWarning("utterance {}: a word ends {:.2f} s after its segment; check --frame-shift", key,
                 overhang);
    }

    const std::vector<std::string_view> place = SplitWords(recording->value);
    const int decimals = std::clamp(std::max(Decimals(fields[2]), Decimals(fields[3])), 2, 9);
    std::string text = fmt::format("{} {} {:.{}f} {:.{}f}", place[0], place[1], cut.start + start,
                                   decimals, duration, decimals);
    for (size_t i = 4; i < fields.size(); ++i) text.append(" ").append(fields[i]);
    output_.Write(text + '\n');
    if (seen_.insert(key).second) tally_.Done();
  }

  // A CTM with no words is a valid result of decoding.
  void Finish() {
    if (seen_.empty()) return output_.Close();
    tally_.Finish(output_);
  }

 private:
  void SkipUnknown(const std::string& key) {
    if (!skip_unknown_) {
      throw Error("{} lacks utterance {}; give the data that was decoded, or --skip-unknown",
                  segments_.path, Printable(key));
    }
    if (seen_.insert(key).second) tally_.Skip(key, segments_.path + " lacks it");
  }

  const DataFile segments_;
  const DataFile recordings_;
  const bool skip_unknown_;
  Output output_;
  std::set<std::string> seen_;
  std::set<std::string> late_;
  Tally tally_;
};

}  // namespace

void ConvertCtm(const CtmConversion& conversion) {
  CtmConverter converter(conversion);
  LineReader lines(conversion.input);
  while (lines.Next()) WithContext(lines.Where(), [&] { converter.Convert(lines.line()); });
  converter.Finish();
}

}  // namespace hearken
