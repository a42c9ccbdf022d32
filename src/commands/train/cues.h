#pragma once

#include <vector>

#include "corpus/corpus-audio.h"

namespace hearken {

// The places in the corpus of each recording's cues of subtitles, in order of time.
std::vector<std::vector<size_t>> GroupCuesByRecording(const SpeechCorpus& corpus);

// Joins cues that follow on with no pause in the middle of a sentence, since the border between
// them may lie in a word. `audio` has an entry for each utterance, and is kept in step with them.
void JoinAbuttingCues(SpeechCorpus& corpus, std::vector<AudioFacts>& audio);

}  // namespace hearken
