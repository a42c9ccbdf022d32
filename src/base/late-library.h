#pragma once
#include <array>
#include <string>

namespace hearken {

// A shared library that is loaded at its first use, and then stays. libsndfile and soxr bring a
// dozen others with them, which would double the start-up of tools that only meet plain WAV.
struct LateLibrary {
  const char* name;     // As the dynamic linker knows it.
  const char* purpose;  // As in "resampling needs ...".

  // Throws Error if the library or the function is missing.
  void* Find(const char* function) const;

  // Empty if it cannot be loaded.
  std::string Path() const;
};

inline constexpr LateLibrary kSndfile{"libsndfile.so.1", "decoding audio"};
inline constexpr LateLibrary kSoxr{"libsoxr.so.0", "resampling"};
// tools/install/deb.sh names these too.
inline constexpr std::array kLateLibraries{kSndfile, kSoxr};

}  // namespace hearken

// A pointer to a function that the library's header declares.
#define HEARKEN_LATE(library, function)                                                            \
  ([] {                                                                                            \
    static const auto kFound = reinterpret_cast<decltype(&(function))>((library).Find(#function)); \
    return kFound;                                                                                 \
  }())
