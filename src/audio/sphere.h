#pragma once
#include <string_view>

#include "audio/file-range.h"

namespace hearken {

// The value of a field in the header of a NIST SPHERE file; empty if there is none.
std::string_view SphereField(std::string_view bytes, std::string_view name);

// Whether this is SPHERE compressed with shorten, which libsndfile cannot decode.
bool IsShortenedSphere(std::string_view bytes);

// Returns a WAV, made by the user's sph2pipe: the program that HEARKEN_SPH2PIPE names, or else the
// one on the PATH. Without one, throws an Error that says how to get it.
Descriptor DecodeWithSph2pipe(FileRange file);

}  // namespace hearken
