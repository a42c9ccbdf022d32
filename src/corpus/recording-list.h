#pragma once
#include <span>
#include <string>
#include <vector>

#include "corpus/speech-corpus.h"

namespace hearken {

struct ListedRecording {
  CorpusUtterance utterance;  // Without text. Its key may hold spaces, and is empty if it has none.
  std::string failure = {};   // Why it cannot be read, if that is plain already.

  // For messages: a file's path, or the key of an entry of a list.
  const std::string& name() const {
    return utterance.from_wav_scp && utterance.audio != "-" ? utterance.key : utterance.audio;
  }
};

// The recordings that `names` stand for: files, folders, "-", Kaldi data directories and scp:
// tables. Logs how many files of the folders are passed over.
std::vector<ListedRecording> ListRecordings(std::span<const std::string> names,
                                            const AudioInputOptions& options);

}  // namespace hearken
