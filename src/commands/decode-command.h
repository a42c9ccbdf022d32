#pragma once
#include <string>
#include <string_view>
#include <vector>

#include "recognizer/decoding/posterior-decoder.h"
#include "recognizer/transcript-formats.h"
#include "recognizer/tuning/weight-sweep.h"

namespace hearken {

struct DecodeCommandOptions {
  DecoderSettings decoder;
  bool greedy = false;
  std::string blank;
  std::string language;
  std::string rescore_lm;
  FormatId format = FormatId::kText;
  std::string output = "-";
  std::string output_dir;
  bool overwrite = false;
  std::string lattices;
  std::string lattice_words;
  std::string sweep;
  SweepOptions grid;
  bool save_weights = false;
  int num_threads = 0;

  void Register(Options& options);
};

// `hearken decode`. `parsed` says which options the user gave.
void RunDecodeCommand(DecodeCommandOptions options, const Options& parsed, const std::string& graph,
                      const std::vector<std::string>& posteriors);

}  // namespace hearken
