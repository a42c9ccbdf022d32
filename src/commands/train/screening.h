#pragma once
#include <span>
#include <utility>
#include <vector>

#include "commands/train/dictionary.h"
#include "corpus/corpus-audio.h"

// Which utterances of a corpus hearken train uses, and for what. `audio` has an entry for each
// utterance, and is kept in step with them.
namespace hearken {

inline constexpr double kLongestUtterance = 120;  // Seconds.

struct Subset {
  std::span<const CorpusUtterance> utterances;
  double seconds = 0;
};

// Turns the utterances that a network cannot learn from into problems. The dictionary gains the
// words of the rest.
void DropUntrainable(SpeechCorpus& corpus, std::vector<AudioFacts>& audio, double frame_shift,
                     Dictionary& dictionary);

// Utterances whose keys have been cleared are removed.
void SortByKey(SpeechCorpus& corpus, std::vector<AudioFacts>& audio);

// Says how much there is: audio, speakers, words and units.
void LogContents(const SpeechCorpus& corpus, std::span<const AudioFacts> audio,
                 const Dictionary& dictionary);

// Moves the validation set to the corpus's end, and returns the training set and it, each in order
// of key.
std::pair<Subset, Subset> SplitCorpus(SpeechCorpus& corpus, std::vector<AudioFacts>& audio);

}  // namespace hearken
