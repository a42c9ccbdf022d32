#pragma once
#include <string>
#include <vector>

#include "corpus/speech-corpus.h"
#include "matrix/open-backend.h"
#include "recognizer/decoding/search-setup.h"
#include "recognizer/transcript-formats.h"

namespace hearken {

struct TranscribeOptions {
  FormatId format = FormatId::kText;
  std::string output = "-";
  std::string output_dir;
  bool overwrite = false;
  AudioInputOptions input;
  int channel = -1;
  std::string language;
  SearchRequest search;
  BackendOptions device;

  void Register(Options& options);
};

// `hearken transcribe`. `parsed` says which options the user gave. `audio` is as for
// ListRecordings.
void RunTranscribeCommand(TranscribeOptions options, const Options& parsed,
                          const std::string& model_dir, const std::vector<std::string>& audio);

}  // namespace hearken
