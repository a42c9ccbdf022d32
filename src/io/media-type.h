#pragma once
#include <array>
#include <cstdint>
#include <string>
#include <string_view>

// Tells recordings from other files, without decoding them.
namespace hearken {

// Audio alone comes first, and is preferred where files share a stem.
inline constexpr auto kAudioExtensions = std::to_array<std::string_view>(
    {".wav", ".flac", ".mp3", ".ogg",  ".opus", ".oga", ".sph",  ".aiff", ".aif",  ".au",
     ".caf", ".m4a",  ".aac", ".wma",  ".amr",  ".awb", ".w64",  ".rf64", ".aifc", ".m4b",
     ".mka", ".weba", ".mp2", ".mpga", ".spx",  ".ac3", ".eac3", ".wv",   ".ape",  ".3ga",
     ".dss", ".tta",  ".voc", ".dts",  ".mpc",  ".ra",  ".oma",  ".gsm",  ".mp4",  ".m4v",
     ".mov", ".webm", ".mkv", ".avi",  ".wmv",  ".asf", ".flv",  ".3gp",  ".3g2",  ".ogv",
     ".mpg", ".mpeg", ".mts", ".m2ts", ".mxf",  ".vob", ".rm",   ".nut",  ".pcm",  ".raw"});

// With its dot, and in lower case.
std::string ExtensionOf(const std::string& path);
bool HasAudioExtension(const std::string& path);

// These take a file's first kSignatureBytes.
inline constexpr size_t kSignatureBytes = 4096;
bool HasAudioSignature(std::string_view start);  // Video too.
bool StartsMpegAudio(std::string_view start);    // Frames of MP3 or MP2, one after the other.

// The bytes of the MPEG audio frame whose header comes first; 0 if none does.
size_t MpegFrameBytes(std::string_view start);

// The bytes of the ID3v2 tag whose header comes first; 0 if none does.
int64_t Id3Bytes(std::string_view start);

// Whether it is a regular file that starts as audio does, or is named so and is not text.
bool IsRecording(const std::string& path);

}  // namespace hearken
