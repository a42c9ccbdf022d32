#include "audio/wav-samples.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "base/error.h"
#include "io/limits.h"
#include "io/media-type.h"

namespace hearken {
namespace {

constexpr int kChunkHeaderBytes = 8;
constexpr int kRiffHeaderBytes = 12;
constexpr size_t kShortestFormat = 16;
constexpr uint32_t kLongestFormat = 1 << 16;
constexpr int kMostChunks = 1000;  // Before the samples.
constexpr size_t kId3v1Bytes = 128;
// Where the samples have no true size, chunks are looked for in this much of the end.
constexpr int64_t kTailBytes = 4096;

// Programs that write to a pipe put 0 for a size, or a number at or just under 2^31 or 2^32.
bool IsPlaceholder(uint32_t size) {
  return size == 0 || (size >= 0x7FFF0000 && size <= 0x80000024) || size >= 0xFFFF0000;
}

uint32_t SizeField(std::string_view chunk_header) {
  uint32_t size = 0;
  std::memcpy(&size, chunk_header.data() + 4, sizeof size);
  return size;
}

bool IsRiffHeader(std::string_view start) {
  return start.starts_with("RIFF") && start.size() >= kRiffHeaderBytes &&
         start.substr(8, 4) == "WAVE";
}

bool StartsKnownChunk(std::string_view start) {
  constexpr std::array<std::string_view, 20> kIds{
      "LIST", "id3 ", "ID3 ", "cue ", "bext", "iXML", "axml", "smpl", "inst", "JUNK",
      "junk", "PAD ", "FLLR", "fact", "_PMX", "cart", "acid", "DISP", "PEAK", "afsp"};
  return std::ranges::count(kIds, start.substr(0, 4)) > 0;
}

// `rest` is all that is left, or more than a short tag.
bool StartsTag(std::string_view rest) {
  if (rest.starts_with("TAG") && rest.size() >= kId3v1Bytes) {
    rest.remove_prefix(kId3v1Bytes);
    if (rest.empty() || IsRiffHeader(rest)) return true;
  }
  return rest.starts_with("APETAGEX") || Id3Bytes(rest) > 0;
}

// 0 unless `start` is the start of a tag.
int64_t TagBytes(std::string_view start) {
  if (start.size() < 16 || !StartsTag(start)) return 0;
  if (start.starts_with("TAG")) return kId3v1Bytes;
  if (start.starts_with("APE")) return 32 + int64_t{SizeField(start.substr(8))};
  return Id3Bytes(start);
}

// Where the chunks or tags that fill the end of `bytes` begin.
size_t FindTrailer(std::string_view bytes) {
  const size_t first = bytes.size() - std::min<size_t>(bytes.size(), kTailBytes);
  for (size_t at = first; at + kChunkHeaderBytes <= bytes.size(); ++at) {
    const std::string_view rest = bytes.substr(at);
    if (rest[0] < 'A') continue;
    if (StartsTag(rest) || (StartsKnownChunk(rest) && SizeField(rest) <= rest.size())) return at;
  }
  return bytes.size();
}

size_t FindRiffHeader(std::string_view bytes) {
  size_t at = bytes.find("RIFF");
  while (at != std::string_view::npos && !IsRiffHeader(bytes.substr(at)))
    at = bytes.find("RIFF", at + 1);
  return at;
}

}  // namespace

bool StartsWav(Input& input) { return IsRiffHeader(input.PeekBytes(kRiffHeaderBytes)); }

WavSamples::WavSamples(Input& input) : input_(input), in_archive_(input.offset() > 0) {
  ReadHeader();
}

std::string WavSamples::Take(int64_t count) {
  if (ahead_.empty()) return ReadUpTo(input_, count);
  std::string bytes = ahead_.substr(0, count);
  ahead_.erase(0, bytes.size());
  return bytes += ReadUpTo(input_, count - std::ssize(bytes));
}

std::string_view WavSamples::Peek(size_t count) {
  if (ahead_.empty()) return input_.PeekBytes(count);
  if (ahead_.size() < count)
    ahead_ += ReadUpTo(input_, static_cast<int64_t>(count - ahead_.size()));
  return std::string_view{ahead_}.substr(0, count);
}

// False if the input ends first.
bool WavSamples::Drop(int64_t count) {
  for (int64_t step = 1; count > 0 && step > 0; count -= step) {
    step = std::ssize(Take(std::min<int64_t>(count, 1 << 16)));
  }
  return count == 0;
}

// A chunk of odd size is followed by a zero, which some programs leave out.
int WavSamples::DropPadding(uint32_t chunk_size) {
  return chunk_size % 2 == 1 && Peek(1).starts_with('\0') && Drop(1) ? 1 : 0;
}

// -1 unless it is a plain file.
int64_t WavSamples::BytesLeftInFile() {
  const Descriptor* file = input_.PlainFile();
  return file == nullptr ? -1 : file->Size().value_or(0) - input_.offset() + std::ssize(ahead_);
}

void WavSamples::ReadHeader() {
  const uint32_t riff_bytes = SizeField(Take(kRiffHeaderBytes));
  int64_t consumed = 4;
  format_.clear();
  for (int count = 0;; ++count) {
    if (count > kMostChunks) RefuseExcess(kMostChunks, "chunks before the WAV's samples");
    const std::string chunk = Take(kChunkHeaderBytes);
    if (chunk.size() < kChunkHeaderBytes) {
      throw Error("the WAV ends before its samples begin; it is cut short or damaged");
    }
    consumed += kChunkHeaderBytes;
    declared_ = SizeField(chunk);
    if (chunk.starts_with("data")) break;
    if (chunk.starts_with("fmt ") && declared_ <= kLongestFormat) {
      format_ = Take(declared_);
    } else {
      Drop(declared_);
    }
    consumed += int64_t{declared_} + DropPadding(declared_);
  }
  if (format_.size() < kShortestFormat) {
    throw Error("the WAV has no whole 'fmt ' chunk before its samples; it is damaged");
  }
  trailing_ = IsPlaceholder(riff_bytes) ? 0 : riff_bytes - consumed - declared_;
  const bool is_empty = declared_ == 0 && StartsKnownChunk(Peek(4));
  state_ = IsPlaceholder(declared_) && !is_empty ? State::kOpenEnded : State::kDeclared;
  left_ = state_ == State::kDeclared ? declared_ : 0;
  end_found_ = false;
}

// Any four letters will do for a chunk that the RIFF size or the file's end bears out.
bool WavSamples::ChunkFollows(int64_t padding) {
  const std::string_view rest = Peek(kId3v1Bytes + kRiffHeaderBytes + 1).substr(padding);
  if (StartsKnownChunk(rest) || StartsTag(rest) || IsRiffHeader(rest)) return true;
  const auto is_letter = [](char c) { return c >= ' ' && c <= '~'; };
  if (rest.size() < kChunkHeaderBytes || !std::ranges::all_of(rest.substr(0, 4), is_letter)) {
    return false;
  }
  const int64_t end = padding + kChunkHeaderBytes + SizeField(rest);
  const int64_t after = BytesLeftInFile() - end;
  return end <= trailing_ || after == 0 || after == 1;
}

void WavSamples::PassDeclaredEnd() {
  state_ = State::kEnded;
  if (in_archive_) return SkipArchivedChunks();
  const int padding = declared_ % 2 == 1 && !Peek(1).empty() ? 1 : 0;
  if (padding == 1 && ChunkFollows(1)) {
    Drop(1);
  } else if (!ChunkFollows(0)) {
    // A few stray bytes, or zeros that fill a disk's block, are no sound.
    const std::string_view rest = Peek(kTailBytes);
    const bool is_filler =
        rest.size() < 64 ||
        (rest.size() < kTailBytes && rest.find_first_not_of('\0') == std::string_view::npos);
    if (!is_filler) state_ = State::kOpenEnded;
  }
}

// Some programs overstate the RIFF size, so only what has the shape of a chunk is taken: the rest
// is the next key.
void WavSamples::SkipArchivedChunks() {
  int64_t bytes = trailing_ - DropPadding(declared_);
  bool whole = true;
  while (whole && bytes >= kChunkHeaderBytes) {
    const std::string_view chunk = Peek(kChunkHeaderBytes);
    if (chunk.size() < kChunkHeaderBytes) {
      cut_short_ = bytes > kChunkHeaderBytes;
      return;
    }
    const uint32_t size = SizeField(chunk);
    if (size > bytes - kChunkHeaderBytes) return;
    whole = Drop(kChunkHeaderBytes + int64_t{size});
    bytes -= kChunkHeaderBytes + int64_t{size} + DropPadding(size);
  }
  cut_short_ = !whole;
  for (; bytes > 0 && Peek(1).starts_with('\0'); --bytes) Drop(1);
}

// Sets `left_`, to at least `count` unless the samples end sooner.
void WavSamples::LookAhead(size_t count) {
  const int64_t wanted = static_cast<int64_t>(count) + kTailBytes;
  ahead_ += ReadUpTo(input_, wanted - std::ssize(ahead_));
  const size_t next = FindRiffHeader(ahead_);
  if (next != std::string::npos && in_archive_) {
    throw Error(
        "this WAV has no size in its header, so it runs into the entries after it; list such audio "
        "in an scp file");
  }
  end_found_ = next != std::string::npos || std::ssize(ahead_) < wanted;
  left_ = static_cast<int64_t>(end_found_ ? FindTrailer(std::string_view{ahead_}.substr(0, next))
                                          : count);
}

std::string WavSamples::Read(int64_t count) {
  std::string bytes;
  while (std::ssize(bytes) < count && state_ != State::kEnded) {
    if (left_ > 0) {
      const int64_t wanted = std::min(left_, count - std::ssize(bytes));
      std::string more = Take(wanted);
      left_ -= wanted;
      if (std::ssize(more) < wanted) {
        cut_short_ = true;
        state_ = State::kEnded;
      }
      bytes.empty() ? bytes = std::move(more) : bytes += more;
    } else if (state_ == State::kDeclared) {
      PassDeclaredEnd();
    } else if (end_found_) {
      state_ = State::kEnded;
    } else {
      LookAhead(count - bytes.size());
    }
  }
  return bytes;
}

int64_t WavSamples::Skip(int64_t count, int frame_bytes) {
  if (state_ == State::kEnded || end_found_ || BytesLeftInFile() < 0) return 0;
  const auto step = [&](int64_t most) {
    const int64_t bytes = std::max<int64_t>(0, std::min(count, most)) / frame_bytes * frame_bytes;
    input_.Seek(input_.offset() - std::ssize(ahead_) + bytes);
    ahead_.clear();
    return bytes;
  };
  if (state_ == State::kOpenEnded) return in_archive_ ? 0 : step(BytesLeftInFile() - kTailBytes);
  const int64_t skipped = step(std::min(left_, BytesLeftInFile()));
  left_ -= skipped;
  return skipped;
}

bool WavSamples::NextPart() {
  if (in_archive_ || cut_short_) return false;
  while (!IsRiffHeader(Peek(kRiffHeaderBytes))) {
    if (const int64_t tag = TagBytes(Peek(kId3v1Bytes)); tag > 0) {
      Drop(tag);
      continue;
    }
    const std::string_view chunk = Peek(kChunkHeaderBytes);
    if (chunk.size() < kChunkHeaderBytes) return false;
    const uint32_t size = SizeField(chunk);
    if (!Drop(kChunkHeaderBytes + int64_t{size})) return false;
    DropPadding(size);
  }
  ReadHeader();
  return true;
}

}  // namespace hearken
