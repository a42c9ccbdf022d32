#pragma once
#include <cstddef>
#include <string_view>
#include <vector>

#include "corpus/speech-corpus.h"

namespace hearken {

// A manifest's `channel` column: left, right, A, B or a number. Whether the numbers start at 0 or
// at 1 shows only in the whole column. For a mono file it only says where the clip came from.
class ChannelColumn {
 public:
  // The cell of the corpus's last utterance. Any other text, such as a station's name, is ignored.
  void Add(const SpeechCorpus& corpus, std::string_view cell);

  // Gives the utterances their channels. Throws Error if the numbering is ambiguous.
  void Apply(SpeechCorpus& corpus) const;

 private:
  struct Cell {
    size_t utterance;
    int channel;
    bool is_number;
  };
  std::vector<Cell> cells_;
};

}  // namespace hearken
