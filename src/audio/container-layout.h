#pragma once
#include <cstdint>
#include <string_view>
#include <vector>

#include "audio/file-range.h"

namespace hearken {

// Scans of a file's structure for what FFmpeg and libsndfile do not report: where concatenated
// files begin, and whether the data is cut short or damaged.

struct ContainerLayout {
  std::vector<int64_t> starts{0};  // The offset of each file.
  bool cut_short = false;
};

inline constexpr std::string_view kEbmlMagic = "\x1A\x45\xDF\xA3";  // Starts Matroska and WebM.

ContainerLayout FindOggLinks(const FileRange& file);
ContainerLayout FindFlacFiles(const FileRange& file);
ContainerLayout FindMp3Files(const FileRange& file);
ContainerLayout FindMatroskaFiles(const FileRange& file);

// Whether an AIFF, AU, CAF, RF64, RIFX or Wave64 file ends before its header says. The libraries
// silently take the file's size instead.
bool IsShorterThanDeclared(const FileRange& file);

// An unsigned field of up to 8 bytes.
uint64_t BigEndian(std::string_view bytes);
uint64_t LittleEndian(std::string_view bytes);

}  // namespace hearken
