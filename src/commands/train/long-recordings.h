#pragma once

#include <span>
#include <string>
#include <vector>

#include "commands/train/cues.h"
#include "commands/train/dictionary.h"
#include "commands/train/train-options.h"

// How hearken train cuts long recordings into utterances. `audio` has an entry for each utterance
// of the corpus, and is kept in step with them.
namespace hearken {

// Whether there is anything that a model would cut: audio of over 30 s, or subtitles.
bool HasLongRecordings(const SpeechCorpus& corpus, std::span<const AudioFacts> audio);

struct CuttingJob {
  const TrainCommandOptions& options;
  std::span<const PronunciationList::value_type> lexicon;  // Comes before the model's own.
  const CuesByRecording& cues;                             // As SetCuesAside left them.
  std::string work;
  ThreadPool& pool;
  bool uses_gpu;
};

// Cuts those by aligning them with the model of --from or --init, and keeps the cuts in `work` for
// the next run. A dry run that finds none there makes even cuts. Where less than half of a text
// fits, the recording gets its cues back, or stays whole if it is short enough for that.
void CutByAlignment(const CuttingJob& job, SpeechCorpus& corpus, std::vector<AudioFacts>& audio);

}  // namespace hearken
