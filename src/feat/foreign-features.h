#pragma once
#include <cstdint>

#include "matrix/matrix.h"
#include "table/codec.h"

namespace hearken {

// A feature file of HTK: a 12-byte header, then big-endian floats.
struct HtkFeatures {
  static constexpr uint16_t kMfcc = 6;
  static constexpr uint16_t kFbank = 7;
  static constexpr uint16_t kPlp = 11;
  static constexpr uint16_t kHasEnergy = 0x40;
  static constexpr uint16_t kHasZerothCepstrum = 0x2000;

  static constexpr uint16_t KindOf(uint16_t base, bool has_energy) {
    return base | (has_energy ? kHasEnergy : kHasZerothCepstrum);
  }

  Matrix feats;
  int32_t frame_shift = 0;  // In units of 100 ns.
  uint16_t kind = 0;
};
HEARKEN_DECLARE_CODEC(HtkFeatures);

// A cepstrum file of CMU Sphinx: a count, then that many floats, 13 to a frame, in either byte
// order. It can only be read.
struct SphinxFeatures {
  Matrix feats;
};
template <>
struct Codec<SphinxFeatures> {
  static SphinxFeatures Read(Input& input);
};

}  // namespace hearken
