#pragma once
#include <span>
#include <vector>

#include "corpus/corpus-audio.h"
#include "train/trainer-options.h"

// The choices that `hearken train` makes for its user. docs/methods.md states the rules.
namespace hearken {

int ChooseSampleRate(std::span<const AudioFacts> audio);

struct HeldOut {
  std::vector<bool> is_held;  // For each utterance. Some are, and some are not.
  int speakers = 0;           // 0 unless whole speakers are held out.
};

// Depends only on the keys, speakers, texts and durations. There must be two utterances or more.
HeldOut HoldOutValidation(std::span<const CorpusUtterance> utterances,
                          std::span<const AudioFacts> audio);

// For so many training utterances, lasting `seconds` in all.
TrainerOptions ChooseSchedule(int utterances, double seconds, bool fine_tuning,
                              bool augments = true);

// The same on the features of a frozen encoder. An epoch takes in all the copies.
TrainerOptions ChooseEncoderSchedule(int utterances, double seconds, bool fine_tuning, int copies,
                                     int feature_dim);

// How many copies of such a corpus are cached, with the one as recorded.
int ChooseCopies(double seconds);

struct LayerRange {
  int first;
  int last;
};

// The runs of layers to try mixing, in rising order, in an encoder of that depth of which so many
// blocks are at hand.
std::vector<LayerRange> ChooseLayerRanges(int depth, int blocks);

// About how long such utterances last with the padding, joining and non-speech of augmentation.
double AugmentedSeconds(int utterances, double seconds);

// The 10 ms frames from one input of the network to the next, given how many inputs a second each
// utterance needs for its labels.
int ChooseSubsampling(std::span<const double> needed_rates);

// For a network that streams, with so many seconds from one frame to the next.
Chunking ChooseChunking(double frame_shift);

// Its epochs on `seconds` of audio, where one that does not stream gets `epochs`.
int ChooseStreamingEpochs(int epochs, double seconds);

}  // namespace hearken
