#include "audio/media-file.h"

#include <string>
#include <utility>
#include <vector>

#include "audio/container-layout.h"
#include "audio/ffmpeg-decoder.h"
#include "audio/sound-file.h"
#include "base/error.h"
#include "base/strings.h"
#include "io/media-type.h"

namespace hearken {
namespace {

// An MP3 whose frames do not state their bit rate. FFmpeg cannot read it.
bool StartsFreeFormat(const FileRange& file) {
  const std::string header = file.Bytes(SkipId3(file, 0), 3);
  return header.size() == 3 && header[0] == '\xFF' && (header[1] & 0xE6) == 0xE2 &&
         (header[2] & 0xF0) == 0;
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
  JoinedParts(FileRange file, ContainerLayout parts) : file_(file), parts_(std::move(parts)) {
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
  ContainerLayout parts_;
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
  if (IsShorterThanDeclared(file))
    return std::make_unique<JoinedParts>(file, ContainerLayout{.cut_short = true});
  return OpenPart(file);
}

}  // namespace hearken
