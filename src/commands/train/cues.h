#pragma once

#include <map>
#include <string>
#include <vector>

#include "corpus/corpus-audio.h"

namespace hearken {

// Cues of subtitles, by the key of their recording, in order of time.
using CuesByRecording = std::map<std::string, std::vector<CorpusUtterance>>;

// Puts one utterance, the whole recording with all its text, in the place of each recording's cues.
// It has the recording's key, and `is_cue` stays set.
CuesByRecording SetCuesAside(SpeechCorpus& corpus);

// Joins cues that follow on with no pause in the middle of a sentence, since the border between
// them may lie in a word. `audio` has an entry for each utterance, and is kept in step with them.
void JoinAbuttingCues(SpeechCorpus& corpus, std::vector<AudioFacts>& audio);

}  // namespace hearken
