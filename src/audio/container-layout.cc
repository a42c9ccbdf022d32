#include "audio/container-layout.h"

#include <bit>
#include <optional>
#include <string>
#include <utility>

#include "io/media-type.h"

namespace hearken {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kSegmentId = "\x18\x53\x80\x67";
constexpr std::string_view kClusterId = "\x1F\x43\xB6\x75";

struct EbmlElement {
  std::string id;
  int64_t body;                // The offset after its header.
  std::optional<int64_t> end;  // Nothing if it was streamed, and so has no size.
};

// Nothing if there is no whole header at `offset`. The leading zeros of an id or a size count its
// further bytes (RFC 8794).
std::optional<EbmlElement> ReadElement(const FileRange& file, int64_t offset) {
  constexpr int kLongestId = 4;
  constexpr int kLongestSize = 8;
  const std::string header = file.Bytes(offset, kLongestId + kLongestSize);
  const auto length_at = [&](int at) {
    return std::countl_zero(static_cast<uint8_t>(header[at])) + 1;
  };
  const int id_bytes = length_at(0);
  if (id_bytes > kLongestId || id_bytes >= std::ssize(header)) return std::nullopt;
  const int size_bytes = length_at(id_bytes);
  if (size_bytes > kLongestSize || id_bytes + size_bytes > std::ssize(header)) return std::nullopt;
  const int64_t unknown = (int64_t{1} << 7 * size_bytes) - 1;
  int64_t size = 0;
  for (const uint8_t byte : header.substr(id_bytes, size_bytes))
    size = (size << 8 | byte) & unknown;
  const int64_t body = offset + id_bytes + size_bytes;
  return EbmlElement{header.substr(0, id_bytes), body,
                     size == unknown ? std::nullopt : std::optional(body + size)};
}

// Whether the segment's elements, and the blocks of its clusters, follow each other up to its end.
// That of a streamed segment is the next file's header, or the end of the data.
bool IsWholeSegment(const FileRange& file, const EbmlElement& segment) {
  const int64_t end = segment.end.value_or(file.size());
  int64_t at = segment.body;
  while (at < end) {
    const std::optional<EbmlElement> element = ReadElement(file, at);
    if (!element || element->end.value_or(0) > std::min(end, file.size())) return false;
    if (element->id == kEbmlMagic) return !segment.end;
    at = element->id == kClusterId ? element->body : element->end.value_or(element->body);
  }
  return true;
}

// Where a CAF file's data chunk ends, going by its size; 0 if it has none.
uint64_t FindCafDataEnd(const FileRange& file) {
  constexpr int64_t kChunkHeaderBytes = 12;
  for (int64_t at = 8; at + kChunkHeaderBytes <= file.size();) {
    const std::string header = file.Bytes(at, kChunkHeaderBytes);
    const uint64_t size = BigEndian(header.substr(4));
    if (size > UINT32_MAX) break;  // A pipe's is -1.
    at += kChunkHeaderBytes + static_cast<int64_t>(size);
    if (header.starts_with("data")) return at;
  }
  return 0;
}

}  // namespace

uint64_t BigEndian(std::string_view bytes) {
  uint64_t value = 0;
  for (const uint8_t byte : bytes) value = value << 8 | byte;
  return value;
}

uint64_t LittleEndian(std::string_view bytes) {
  return BigEndian(std::string(bytes.rbegin(), bytes.rend()));
}

bool IsShorterThanDeclared(const FileRange& file) {
  constexpr uint64_t kLeastPlaceholder = 0x7F000000;
  constexpr int64_t kHeaderBytes = 28;
  const std::string start = file.Bytes(0, kHeaderBytes);
  if (std::ssize(start) < kHeaderBytes) return false;
  uint64_t size = 0;
  if (start.starts_with("FORM") || start.starts_with("RIFX"))
    size = BigEndian(start.substr(4, 4)) + 8;
  if (start.starts_with("riff")) size = LittleEndian(start.substr(16, 8));
  if (start.starts_with("RF64")) size = LittleEndian(start.substr(20, 8)) + 8;
  if (start.starts_with(".snd"))
    size = BigEndian(start.substr(4, 4)) + BigEndian(start.substr(8, 4));
  if (start.starts_with("caff")) size = FindCafDataEnd(file);
  return std::cmp_less(file.size(), size) && size < kLeastPlaceholder;
}

// A chain's link starts with a page that is marked as the first of its stream, and its last page
// is marked too (RFC 3533).
ContainerLayout FindOggLinks(const FileRange& file) {
  constexpr int64_t kHeaderBytes = 27;
  constexpr int kFirstPage = 2;
  constexpr int kLastPage = 4;
  ContainerLayout parts;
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
ContainerLayout FindFlacFiles(const FileRange& file) {
  ContainerLayout parts;
  for (int64_t at = 0; (at = file.Find("fLaC", at + 1)) < file.size();) {
    const std::string block = file.Bytes(at + 4, 4);
    if (block == "\0\0\0\x22"sv || block == "\x80\0\0\x22"sv) parts.starts.push_back(at);
  }
  return parts;
}

// The decoder passes over a short tag between joined files, but finds false frames in a picture.
ContainerLayout FindMp3Files(const FileRange& file) {
  constexpr int64_t kLongestHarmlessTag = 8192;
  ContainerLayout parts;
  for (int64_t at = SkipId3(file, 0); (at = file.Find("ID3", at + 1)) < file.size();) {
    const int64_t end = SkipId3(file, at);
    if (end - at <= kLongestHarmlessTag || !StartsMpegAudio(file.Bytes(end, kSignatureBytes)))
      continue;
    parts.starts.push_back(at);
    at = end;
  }
  return parts;
}

// Each is a header and a segment.
ContainerLayout FindMatroskaFiles(const FileRange& file) {
  ContainerLayout parts;
  for (int64_t at = 0; at < file.size(); at = file.Find(kEbmlMagic, at)) {
    const std::optional<EbmlElement> header = ReadElement(file, at);
    const std::optional<EbmlElement> segment =
        header ? ReadElement(file, header->end.value_or(at)) : std::nullopt;
    if (!segment || segment->id != kSegmentId) {
      ++at;
      continue;
    }
    if (at > 0) parts.starts.push_back(at);
    const bool is_whole = IsWholeSegment(file, *segment);
    parts.cut_short |= !is_whole;
    // Another file may start within the size that a cut one declares.
    at = is_whole ? segment->end.value_or(segment->body) : segment->body;
  }
  return parts;
}

}  // namespace hearken
