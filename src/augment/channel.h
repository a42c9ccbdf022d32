#pragma once
#include "augment/signal.h"

namespace hearken {

// What rooms, microphones and telephones do to a sound.

struct Room {
  double rt60;              // Seconds in which the reverberation falls by 60 dB.
  double direct_to_reverb;  // In dB.
};

// Draws the room's reflections. The length and the mean power stay as they are.
void Reverberate(const Room& room, int rate, Random& random, Samples& samples);

// Keeps the band between two frequencies, in Hz. The lower edge falls by 12 dB an octave for each
// of `sections`. The upper is that of a recording at twice its frequency, with nothing above.
void LimitBand(double low, int sections, double high, int rate, Samples& samples);

// Adds `amount` times the previous sample: above 0 for a duller sound, and below for a brighter.
void Tilt(float amount, Samples& samples);

}  // namespace hearken
