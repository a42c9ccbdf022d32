#pragma once
#include <vector>

#include "matrix/matrix.h"

namespace hearken {

// A stretch of frames with one voice at one level.
struct SpeakerTurn {
  int begin;
  int end;
  DoubleMatrix speech;  // CMVN statistics of its voiced frames, of which there is at least one.
};

// Divides log filterbank features, which must have a frame, at those pauses where the level or the
// mean spectrum changes. Adding a constant to the features changes no turn.
std::vector<SpeakerTurn> FindSpeakerTurns(ConstMatrixView log_mel);

// Whether two turns' statistics differ no more than two things said by one speaker do.
bool IsSameSpeaker(const DoubleMatrix& speech, const DoubleMatrix& other);

}  // namespace hearken
