#pragma once
#include "feat/speaker-turns.h"
#include "matrix/matrix.h"

namespace hearken {

// Normalisation of log filterbank features for speakers who have no statistics.

inline constexpr float kDefaultPriorFrames = 100;

// What is remembered of a recording's latest speaker.
struct SpeakerHistory {
  DoubleMatrix speech;  // To know the voice again.
  DoubleMatrix stats;   // To normalise it.

  // Adds a turn, whose statistics for normalising are `own`. Another speaker is forgotten first.
  void Add(const SpeakerTurn& turn, DoubleMatrix own);
};

// The statistics that the features would have with `shift` added.
DoubleMatrix ShiftStats(DoubleMatrix stats, double shift);

// What to add to the features of `from` to give them the level of `to`: the median over the bands,
// so that a missing band changes little. A level is the mean plus so many deviations.
double LevelDifference(const DoubleMatrix& from, const DoubleMatrix& to, double deviations = 0);

// The speaker's statistics, with the typical speaker's at the same level counting as at most
// `prior_frames` frames. `typical` may be empty.
DoubleMatrix AddPrior(DoubleMatrix stats, const DoubleMatrix& typical, double prior_frames);

// Adds an utterance to the statistics of a typical speaker, for NormalizeSpeech.
void AccumulateTypicalSpeech(Matrix log_mel, DoubleMatrix& typical);

// Normalises each speaker's turn by its voiced frames, so that neither the level nor the amount of
// silence matters, and gives all that is far below them one value.
void NormalizeSpeech(const DoubleMatrix& typical, double prior_frames, bool norm_vars,
                     SpeakerHistory& history, MatrixView log_mel);

}  // namespace hearken
