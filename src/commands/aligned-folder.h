#pragma once
#include <map>
#include <set>
#include <string>
#include <vector>

#include "align/utterance-aligner.h"
#include "base/tally.h"
#include "corpus/speech-corpus.h"
#include "io/output.h"
#include "recognizer/transcript-formats.h"

namespace hearken {

// The results of `hearken align`. The intervals of a TextGrid come together again as one recording.
class AlignedFolder {
 public:
  // Refuses now whatever it may not replace, and removes the results of what the corpus has lost.
  AlignedFolder(std::string path, const std::vector<const TranscriptFormat*>& formats,
                const SpeechCorpus& corpus, bool overwrite);

  void Add(const CorpusUtterance& utterance, AlignedUtterance aligned);

  // Throws Error, after writing the rest, if any utterance failed.
  void Finish();

 private:
  struct JointFile {
    const TranscriptFormat* format;
    bool of_units;
    Output output;
  };

  // A recording whose intervals are being gathered.
  struct Recording {
    int pending = 0;
    int aligned = 0;
    std::set<std::string> speakers;
    Transcript transcript;
  };

  std::string PathOf(std::string_view key, const TranscriptFormat& format) const;
  void RemoveResults(const std::string& key) const;
  void Write(const std::string& key, const Transcript& transcript);
  void Gather(const CorpusUtterance& utterance, const AlignedUtterance& aligned);

  std::string path_;
  std::string ranking_path_;
  std::vector<const TranscriptFormat*> separate_;
  std::vector<JointFile> joint_;
  std::map<std::string, Recording> recordings_;
  std::vector<Suspect> suspects_;
  int64_t suspect_transcripts_ = 0;
  int64_t left_out_ = 0;
  std::set<std::string> wildcards_;
  Tally tally_;
};

}  // namespace hearken
