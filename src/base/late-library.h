#pragma once
#include <string>

namespace hearken {

// A shared library that is loaded at its first use, and then stays. libsndfile and soxr bring a
// dozen others with them and FFmpeg a hundred, which would slow tools that only meet plain WAV.
struct LateLibrary {
  const char* name;     // As the dynamic linker knows it.
  const char* purpose;  // As in "resampling needs ...".

  // Throws Error if the library or the function is missing.
  void* Find(const char* function) const;

  // Empty if it cannot be loaded.
  std::string Path() const;
};

}  // namespace hearken

// A pointer to a function that the library's header declares.
#define HEARKEN_LATE(library, function)                                                            \
  ([] {                                                                                            \
    static const auto kFound = reinterpret_cast<decltype(&(function))>((library).Find(#function)); \
    return kFound;                                                                                 \
  }())
