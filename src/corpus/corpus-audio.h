#pragma once
#include <string>
#include <vector>

#include "audio/audio.h"
#include "base/thread-pool.h"
#include "corpus/speech-corpus.h"

namespace hearken {

// Reads utterances' audio. It keeps the last recording, for the segments that follow.
class UtteranceReader {
 public:
  // One channel, at the recording's own rate. Throws Error.
  Audio Read(const CorpusUtterance& utterance);

 private:
  std::string name_;
  Audio recording_;
};

struct AudioFacts {
  int sample_rate = 0;
  double seconds = 0;
  uint64_t hash = 0;  // Of the samples.
};

// Decodes all the audio. What is unreadable, empty, silent or a copy of another utterance's moves
// to the corpus's problems. Returns the facts of each utterance that stays.
std::vector<AudioFacts> SurveyAudio(SpeechCorpus& corpus, ThreadPool& pool);

}  // namespace hearken
