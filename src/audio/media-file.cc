#include "audio/media-file.h"

#include <bit>
#include <string>
#include <vector>

#include "audio/ffmpeg-decoder.h"
#include "audio/sound-file.h"
#include "base/error.h"
#include "base/strings.h"
#include "io/media-type.h"

namespace hearken {
namespace {

using namespace std::string_view_literals;

struct Parts {
  std::vector<int64_t> starts{0};
  bool cut_short = false;
};

// A chain's link starts with a page that is marked as the first of its stream, and its last page
// is marked too (RFC 3533).
Parts FindOggLinks(const FileRange& file) {
  constexpr int64_t kHeaderBytes = 27;
  constexpr int kFirstPage = 2;
  constexpr int kLastPage = 4;
  Parts parts;
  int flags = kFirstPage;
  for (int64_t offset = 0; offset < file.size();) {
    const std::string page = file.Bytes(offset, kHeaderBytes + UINT8_MAX);
    if (!page.starts_with("OggS") || std::ssize(page) < kHeaderBytes) {
      // A tag may follow the last page.
      parts.cut_short |= (flags & kLastPage) == 0;
      offset = file.Find("OggS\0"sv, offset + 1);
      continue;
    }
    if ((page[5] & kFirstPage) != 0 && (flags & kFirstPage) == 0) parts.starts.push_back(offset);
    flags = static_cast<uint8_t>(page[5]);
    const uint8_t segments = page[kHeaderBytes - 1];
    offset += kHeaderBytes + segments;
    for (const uint8_t size : page.substr(kHeaderBytes, segments)) offset += size;
    parts.cut_short |= offset > file.size();
  }
  parts.cut_short |= (flags & kLastPage) == 0;
  return parts;
}

// Each starts with the marker and a STREAMINFO block of 34 bytes.
Parts FindFlacFiles(const FileRange& file) {
  Parts parts;
  for (int64_t at = 0; (at = file.Find("fLaC", at + 1)) < file.size();) {
    const std::string block = file.Bytes(at + 4, 4);
    if (block == "\0\0\0\x22"sv || block == "\x80\0\0\x22"sv) parts.starts.push_back(at);
  }
  return parts;
}

// The decoder passes over a short tag between joined files, but finds false frames in a picture.
Parts FindMp3Files(const FileRange& file) {
  constexpr int64_t kLongestHarmlessTag = 8192;
  Parts parts;
  for (int64_t at = SkipId3(file, 0); (at = file.Find("ID3", at + 1)) < file.size();) {
    const int64_t end = SkipId3(file, at);
    if (end - at <= kLongestHarmlessTag || !StartsMpegAudio(file.Bytes(end, kSignatureBytes)))
      continue;
    parts.starts.push_back(at);
    at = end;
  }
  return parts;
}

// An MP3 whose frames do not state their bit rate. FFmpeg cannot read it.
bool StartsFreeFormat(const FileRange& file) {
  const std::string header = file.Bytes(SkipId3(file, 0), 3);
  return header.size() == 3 && header[0] == '\xFF' && (header[1] & 0xE6) == 0xE2 &&
         (header[2] & 0xF0) == 0;
}

constexpr std::string_view kEbmlMagic = "\x1A\x45\xDF\xA3";

// Where the element at `offset` ends; nothing if it was streamed, and has no size. The leading
// zeros of a size count its further bytes (RFC 8794).
std::optional<int64_t> FindElementEnd(const FileRange& file, int64_t offset) {
  const std::string field = file.Bytes(offset + 4, 8);
  if (field.size() < 8 || field[0] == 0) return std::nullopt;
  const int bytes = std::countl_zero(static_cast<uint8_t>(field[0])) + 1;
  const int64_t unknown = (int64_t{1} << 7 * bytes) - 1;
  int64_t size = 0;
  for (const uint8_t byte : field.substr(0, bytes)) size = (size << 8 | byte) & unknown;
  return size == unknown ? std::nullopt : std::optional(offset + 4 + bytes + size);
}

// Each is a header and a segment.
Parts FindMatroskaFiles(const FileRange& file) {
  Parts parts;
  for (int64_t at = 0; at < file.size(); at = file.Find(kEbmlMagic, at)) {
    const std::optional<int64_t> segment = FindElementEnd(file, at);
    if (!segment || file.Bytes(*segment, 4) != "\x18\x53\x80\x67") {
      ++at;
      continue;
    }
    if (at > 0) parts.starts.push_back(at);
    at = FindElementEnd(file, *segment).value_or(*segment);
    parts.cut_short |= at > file.size();
  }
  return parts;
}

// libsndfile is quicker to load, but stops at the first damaged frame. FFmpeg goes on from there.
class FlacFile final : public AudioDecoder {
 public:
  FlacFile(FileRange file, std::unique_ptr<AudioDecoder> decoder)
      : file_(file), decoder_(std::move(decoder)) {}

  Audio Read() override {
    Audio block = decoder_->Read();
    if (block.samples.empty() && decoder_->cut_short() && !std::exchange(is_damaged_, true))
      block = Resume(std::move(block));
    position_ += block.length();
    return block;
  }

  std::optional<int64_t> Seek(int64_t sample) override {
    const std::optional<int64_t> reached = decoder_->Seek(sample);
    position_ = reached.value_or(position_);
    return reached;
  }

  double expected_seconds() const override { return decoder_->expected_seconds(); }
  bool cut_short() const override { return is_damaged_ || decoder_->cut_short(); }

 private:
  Audio Resume(Audio end) {
    try {
      std::unique_ptr<AudioDecoder> other = OpenWithFfmpeg(file_);
      Audio block;
      for (int64_t behind = position_; other && !(block = other->Read()).samples.empty();
           behind -= block.length()) {
        if (behind >= block.length()) continue;
        block.samples.erase(block.samples.begin(), block.samples.begin() + behind * block.channels);
        decoder_ = std::move(other);
        return block;
      }
    } catch (const Error&) {  // What has been read still counts.
      return end;
    }
    return end;
  }

  FileRange file_;
  std::unique_ptr<AudioDecoder> decoder_;
  int64_t position_ = 0;
  bool is_damaged_ = false;
};

std::unique_ptr<AudioDecoder> OpenPart(const FileRange& file) {
  const std::string start = file.Bytes(0, 12);
  // libsndfile would take most of these too, but stops at a length that it guesses.
  const bool is_lossy = start.starts_with("OggS") || start.starts_with("ID3") ||
                        start.starts_with('\xFF') || start.starts_with(kEbmlMagic);
  const bool is_free_format = StartsFreeFormat(file);
  std::unique_ptr<AudioDecoder> decoder =
      is_lossy && !is_free_format ? nullptr : OpenWithSndfile(file, is_free_format);
  if (decoder && start.starts_with("fLaC"))
    return std::make_unique<FlacFile>(file, std::move(decoder));
  if (!decoder) decoder = OpenWithFfmpeg(file);
  if (decoder) return decoder;
  throw Error(
      "it starts with '{}', and is not audio in a known format; for headerless PCM, give "
      "--raw-rate and --raw-encoding",
      Printable(start));
}

class JoinedParts final : public AudioDecoder {
 public:
  JoinedParts(FileRange file, Parts parts) : file_(file), parts_(std::move(parts)) {
    parts_.starts.push_back(file.size());
    OpenNext();
  }

  Audio Read() override {
    Audio block = decoder_->Read();
    while (block.samples.empty() && next_ + 1 < parts_.starts.size()) {
      parts_.cut_short = cut_short();
      OpenNext();
      block = decoder_->Read();
    }
    return block;
  }

  // Only decoding tells where a later part starts.
  std::optional<int64_t> Seek(int64_t sample) override {
    return parts_.starts.size() == 2 ? decoder_->Seek(sample) : std::nullopt;
  }

  double expected_seconds() const override {
    return parts_.starts.size() == 2 ? decoder_->expected_seconds() : 0;
  }

  bool cut_short() const override { return parts_.cut_short || decoder_->cut_short(); }

 private:
  void OpenNext() {
    ++next_;
    try {
      decoder_ = OpenPart(file_.Part(parts_.starts[next_ - 1], parts_.starts[next_]));
    } catch (const Error&) {
      if (!decoder_) throw;
      parts_.cut_short = true;
    }
  }

  FileRange file_;
  Parts parts_;
  size_t next_ = 0;
  std::unique_ptr<AudioDecoder> decoder_;
};

}  // namespace

std::unique_ptr<AudioDecoder> OpenMediaFile(FileRange file) {
  const int64_t begin = SkipId3(file, 0);
  const std::string start = file.Bytes(begin, kSignatureBytes);
  if (StartsMpegAudio(start)) return std::make_unique<JoinedParts>(file, FindMp3Files(file));
  const std::string magic = start.substr(0, 4);
  if (magic == "fLaC" || magic == "OggS") file = file.Part(begin, file.size());
  if (magic == "OggS") return std::make_unique<JoinedParts>(file, FindOggLinks(file));
  if (magic == "fLaC") return std::make_unique<JoinedParts>(file, FindFlacFiles(file));
  if (magic == kEbmlMagic && begin == 0)
    return std::make_unique<JoinedParts>(file, FindMatroskaFiles(file));
  return OpenPart(file);
}

}  // namespace hearken
