#include "audio/media-file.h"

#include <string>
#include <vector>

#include "audio/ffmpeg-decoder.h"
#include "audio/sound-file.h"
#include "base/error.h"
#include "base/strings.h"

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

std::unique_ptr<AudioDecoder> OpenPart(const FileRange& file) {
  const std::string start = file.Bytes(0, 12);
  // libsndfile would take these too, but stops at a length that it guesses.
  const bool is_lossy =
      start.starts_with("OggS") || start.starts_with("ID3") || start.starts_with('\xFF');
  std::unique_ptr<AudioDecoder> decoder = is_lossy ? nullptr : OpenWithSndfile(file);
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
  const std::string magic = file.Bytes(0, 4);
  if (magic == "OggS") return std::make_unique<JoinedParts>(file, FindOggLinks(file));
  if (magic == "fLaC") return std::make_unique<JoinedParts>(file, FindFlacFiles(file));
  return OpenPart(file);
}

}  // namespace hearken
