#pragma once
#include "augment/signal.h"

namespace hearken {

// Sounds that are not speech. Each has a mean power of 1, unless it is too short to have begun.

Samples WhiteNoise(size_t length, Random& random);

// Steady noise: white, or anything from rumble to hiss, perhaps with a resonance or hum.
Samples ColouredNoise(size_t length, int rate, Random& random);

// The same, swelling and fading, slowly or at once.
Samples SwellingNoise(size_t length, int rate, Random& random);

// One instrument or a few, of random timbres, playing notes and chords, perhaps with drums.
Samples Music(size_t length, int rate, Random& random);

// Clicks, knocks and bursts of noise, evenly spaced or not, with silence between.
Samples Clicks(size_t length, int rate, Random& random);

// Music, clicks, a siren, or swelling noise.
Samples ChangingSound(size_t length, int rate, Random& random);

}  // namespace hearken
