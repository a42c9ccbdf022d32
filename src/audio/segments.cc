#include "audio/segments.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "audio/audio-file.h"
#include "audio/audio-table.h"
#include "base/log.h"
#include "base/strings.h"
#include "base/tally.h"
#include "io/file-name.h"
#include "io/line-reader.h"
#include "table/key-checker.h"
#include "table/script-file.h"
#include "table/segment-line.h"
#include "table/table.h"

namespace hearken {
namespace {

// Opens recordings by key. Those of an scp file are sought in, and those of an archive held whole.
class Recordings {
 public:
  Recordings(const std::string& rspecifier, const RawAudioOptions& raw)
      : specifier_(ReadSpecifier::Parse(rspecifier)), access_{raw.Format(), true} {
    if (specifier_.is_script) {
      script_.emplace(specifier_.name);
    } else {
      archive_.emplace(rspecifier);
    }
  }

  // Null if there is none. Valid until the next call.
  AudioReader* Find(const std::string& key) {
    if (std::exchange(key_, key) != key) {
      file_.reset();
      if (script_) OpenListed(script_->Find(key), script_->name());
      held_.reset();
      if (const Audio* audio = archive_ ? archive_->Find(key) : nullptr) held_.emplace(*audio);
    }
    return file_ ? &file_->reader() : held_ ? &*held_ : nullptr;
  }

  void Close() {
    if (archive_) archive_->Close();
  }

 private:
  void OpenListed(const ScriptEntry* entry, const std::string& list) {
    if (entry == nullptr) return;
    try {
      const FileName name = FileName::ForInput(entry->location);
      RequireAllowedInScript(name);
      file_.emplace(Input(entry->location), access_);
    } catch (Error& error) {
      error.AddContext(DescribeEntry(list, entry->line_number, entry->key));
      if (!specifier_.permissive) throw;
      LogWarning("skipping {}", error.what());
    }
  }

  ReadSpecifier specifier_;
  AudioAccess access_;
  std::optional<ScriptFile> script_;
  std::optional<RandomAccessTableReader<Audio>> archive_;
  std::string key_;
  std::optional<AudioFile> file_;
  std::optional<AudioReader> held_;
};

// Nothing, with the reason in `why_not`, if the recording cannot supply the segment.
std::optional<Audio> Cut(AudioReader& reader, const SegmentLine& segment,
                         const SegmentOptions& options, std::string& why_not) {
  if (!segment.channel && reader.channels() > 1) {
    throw Error("recording {} has {} channels; add the channel, from 0, as a fifth field",
                segment.recording, reader.channels());
  }
  const double wanted_end = segment.end.value_or(-1);  // As the file has it.
  if (!segment.is_span()) {
    why_not = fmt::format("{} s to {} s is not a span of time", segment.start, wanted_end);
    return std::nullopt;
  }
  const double rate = reader.sample_rate();
  const auto sample_at = [&](double time) { return std::llround(std::min(time * rate, 0x1p60)); };
  const int64_t first = sample_at(segment.start);
  const int64_t wanted = sample_at(segment.end.value_or(HUGE_VAL)) - first;
  reader.Seek(first);
  Audio audio = reader.Read(wanted, segment.channel.value_or(0));
  const bool has_ended = audio.length() < wanted;
  if (has_ended && audio.cut_short) WarnCutShort(std::string(segment.recording), reader.position());
  const double end = has_ended ? static_cast<double>(reader.position()) / rate : wanted_end;
  // In samples, so that rounding never rejects a segment of exactly the least length.
  const double fewest = std::max(1.0, std::round(options.min_segment_length * rate));
  if (segment.start >= end || wanted_end > end + options.max_overshoot) {
    why_not = fmt::format("it runs from {} s to {} s, but recording {} lasts {:g} s", segment.start,
                          wanted_end, segment.recording, end);
  } else if (static_cast<double>(audio.length()) < fewest) {
    why_not = fmt::format("it lasts {:g} s, less than --min-segment-length", end - segment.start);
  } else if (!AllFinite(audio.samples)) {
    why_not = "its audio holds NaN or infinity";
  } else {
    return audio;
  }
  return std::nullopt;
}

}  // namespace

void SegmentOptions::Register(Options& options) {
  options.Add("min-segment-length", &min_segment_length,
              "Skip segments shorter than this, in seconds.");
  options.Add("max-overshoot", &max_overshoot,
              "Seconds by which a segment may pass the end of its recording, and be trimmed.");
  raw.Register(options);
}

void ExtractSegments(const SegmentOptions& options, const std::string& audio_rspecifier,
                     const std::string& segments_file, const std::string& audio_wspecifier) {
  if (!(options.min_segment_length >= 0 && options.max_overshoot >= 0)) {
    throw UsageError("--min-segment-length and --max-overshoot must not be negative");
  }
  Recordings recordings(audio_rspecifier, options.raw);
  LineReader lines(segments_file);
  TableWriter<Audio> writer(audio_wspecifier);
  Tally tally("segment");
  KeyChecker keys;
  while (lines.Next()) {
    const std::pair<std::string, std::string_view> line(SplitKey(lines.line()));
    const std::string& key = line.first;
    const SegmentLine segment =
        WithContext(lines.Where(), [&] { return SegmentLine::Parse(line.second); });
    const std::string where = fmt::format("{}: segment {}", lines.Where(), key);
    WithContext(where, [&] { keys.Check(key); });
    AudioReader* audio = recordings.Find(std::string(segment.recording));
    if (audio == nullptr) {
      tally.Skip(key,
                 fmt::format("recording {} is not in {}", segment.recording, audio_rspecifier));
      continue;
    }
    std::string why_not;
    const std::optional<Audio> excerpt =
        WithContext(where, [&] { return Cut(*audio, segment, options, why_not); });
    if (excerpt) {
      writer.Write(key, *excerpt);
      tally.Done();
    } else {
      tally.Skip(key, why_not);
    }
  }
  recordings.Close();
  tally.Finish(writer);
}

}  // namespace hearken
