#include "feat/segments.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <unordered_set>

#include "audio/audio.h"
#include "base/strings.h"
#include "base/tally.h"
#include "io/line-reader.h"
#include "io/table.h"

namespace hearken {
namespace {

constexpr double kToTheEnd = -1;

struct Segment {
  std::string key;
  std::string recording;
  double start;
  double end;
  std::optional<int> channel;
};

double ParseTime(std::string_view word) {
  const std::optional<double> time = ParseNumber<double>(word);
  if (!time || !std::isfinite(*time)) {
    throw Error("'{}' is not a time; write seconds, as in 12.5", Printable(word));
  }
  return *time;
}

Segment ParseSegment(std::string_view line) {
  const std::vector<std::string_view> words = SplitWords(line);
  if (words.size() != 4 && words.size() != 5) {
    throw Error("expected 'utterance recording start end [channel]', found '{}'", Printable(line));
  }
  Segment segment{std::string(words[0]), std::string(words[1]), ParseTime(words[2]),
                  ParseTime(words[3]), std::nullopt};
  if (words.size() == 5) {
    segment.channel = ParseNumber<int>(words[4]);
    if (!segment.channel) {
      throw Error("'{}' is not a channel; number them from 0", Printable(words[4]));
    }
  }
  return segment;
}

// Nothing, with the reason in `why_not`, if the recording cannot supply the segment.
std::optional<Audio> Cut(const Audio& audio, const Segment& segment, const SegmentOptions& options,
                         std::string& why_not) {
  if (!segment.channel && audio.channels > 1) {
    throw Error("recording {} has {} channels; add the channel, from 0, as a fifth field",
                segment.recording, audio.channels);
  }
  const double duration = audio.duration();
  const double end = segment.end == kToTheEnd ? duration : std::min(segment.end, duration);
  if (segment.start < 0 || (segment.end != kToTheEnd && segment.end <= segment.start)) {
    why_not = fmt::format("{} s to {} s is not a span of time", segment.start, segment.end);
  } else if (segment.start >= duration || segment.end > duration + options.max_overshoot) {
    why_not = fmt::format("it runs from {} s to {} s, but recording {} lasts {:g} s", segment.start,
                          segment.end, segment.recording, duration);
  } else {
    const int64_t first = std::llround(segment.start * audio.sample_rate);
    const int64_t last = std::llround(end * audio.sample_rate);
    // In samples, so that rounding never rejects a segment of exactly the least length.
    const double fewest = std::round(options.min_segment_length * audio.sample_rate);
    if (last > first && last - first >= fewest) {
      Audio excerpt = audio.Excerpt(segment.channel.value_or(0), first, last);
      if (AllFinite(excerpt.samples)) return excerpt;
      why_not = "its audio holds NaN or infinity";
    } else {
      why_not = fmt::format("it lasts {:g} s, less than --min-segment-length", end - segment.start);
    }
  }
  return std::nullopt;
}

}  // namespace

void SegmentOptions::Register(Options& options) {
  options.Add("min-segment-length", &min_segment_length,
              "Skip segments shorter than this, in seconds.");
  options.Add("max-overshoot", &max_overshoot,
              "Seconds by which a segment may pass the end of its recording, and be trimmed.");
}

void ExtractSegments(const SegmentOptions& options, const std::string& audio_rspecifier,
                     const std::string& segments_file, const std::string& audio_wspecifier) {
  if (!(options.min_segment_length >= 0 && options.max_overshoot >= 0)) {
    throw UsageError("--min-segment-length and --max-overshoot must not be negative");
  }
  RandomAccessTableReader<Audio> recordings(audio_rspecifier);
  LineReader lines(segments_file);
  TableWriter<Audio> writer(audio_wspecifier);
  Tally tally("segment");
  std::unordered_set<std::string> keys;
  std::string recording;
  const Audio* audio = nullptr;
  while (lines.Next()) {
    const Segment segment = WithContext(lines.Where(), [&] { return ParseSegment(lines.line()); });
    if (!keys.insert(segment.key).second) {
      throw Error("{}: segment {} is listed twice; remove or rename one", lines.Where(),
                  segment.key);
    }
    if (segment.recording != recording) {
      recording = segment.recording;
      audio = recordings.Find(recording);
      if (audio != nullptr) {
        WithContext(fmt::format("{}: recording {}", audio_rspecifier, recording),
                    [&] { CheckExtent(*audio, recording, audio_rspecifier); });
      }
    }
    if (audio == nullptr) {
      tally.Skip(segment.key,
                 fmt::format("recording {} is not in {}", recording, audio_rspecifier));
      continue;
    }
    std::string why_not;
    const std::optional<Audio> excerpt =
        WithContext(fmt::format("{}: segment {}", lines.Where(), segment.key),
                    [&] { return Cut(*audio, segment, options, why_not); });
    if (excerpt) {
      writer.Write(segment.key, *excerpt);
      tally.Done();
    } else {
      tally.Skip(segment.key, why_not);
    }
  }
  recordings.Close();
  tally.Finish(writer);
}

}  // namespace hearken
