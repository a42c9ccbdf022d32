#pragma once
#include <string>
#include <vector>

#include "commands/train/dictionary.h"
#include "commands/train/screening.h"
#include "commands/train/train-context.h"
#include "commands/train/training-sources.h"
#include "commands/train/work-directory.h"

namespace hearken {

// The corpus of hearken train, from its listing to its training and validation sets.
struct TrainingCorpus {
  // Reads only the transcripts. `context` and `sources` must outlive it.
  TrainingCorpus(const std::string& path, const TrainContext& context,
                 const TrainingSources& sources);
  TrainingCorpus(const TrainingCorpus&) = delete;
  TrainingCorpus& operator=(const TrainingCorpus&) = delete;

  // Checks the audio. With `can_align`, the model of --init or --from cuts the long recordings.
  void ReadAudio(bool can_align, WorkLock& lock);

  // Leaves out what a network with that frame shift cannot learn from, reports the problems, and
  // splits the rest. Throws Error unless two utterances are left.
  void Screen(double frame_shift, WorkLock& lock);

  // The work directory's data/, dict/ and labels.txt.
  void Write();

  SpeechCorpus speech;
  std::vector<AudioFacts> audio;  // For each of its utterances.
  Dictionary dictionary;
  Subset train;
  Subset valid;

 private:
  const TrainContext& context_;
  const TrainingSources& sources_;
};

}  // namespace hearken
