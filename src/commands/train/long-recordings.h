#pragma once

#include <string>
#include <vector>

#include "commands/segment/segmenter.h"
#include "commands/train/dictionary.h"
#include "commands/train/train-command.h"

// How hearken train cuts long recordings into utterances. `audio` has an entry for each utterance
// of the corpus, and is kept in step with them.
namespace hearken {

// Whether there is anything that a model would cut: untimed audio of over 30 s, or subtitles.
bool HasLongRecordings(const SpeechCorpus& corpus, std::span<const AudioFacts> audio);

// Cuts those by aligning them with the model of --from or --init, and keeps the cuts in `work` for
// the next run. A dry run that finds none there makes even cuts. Where less than half of a
// recording fits its text, it keeps its cues, or stays whole if it is short enough for that.
void CutByAlignment(const TrainCommandOptions& options, const PronunciationList& lexicon,
                    const std::string& work, SpeechCorpus& corpus, std::vector<AudioFacts>& audio,
                    ThreadPool& pool);

}  // namespace hearken
