#pragma once
#include <span>
#include <string>

#include "base/thread-pool.h"
#include "corpus/speech-corpus.h"
#include "matrix/open-backend.h"
#include "recognizer/model-directory.h"
#include "recognizer/transcriber.h"

// One HTML page on a model's training and its errors. docs/report.md describes it.
namespace hearken {

struct ReportOptions {
  std::string title;
  std::string experiment;  // Where net-train or Eesen's scripts wrote. Empty for no curves.
  int worst = 20;
  int spectrograms = 3;
  AudioInputOptions input;
  DecoderSettings decoder = ModelDecoderSettings();  // With the weights to use, and no hotwords.

  void Register(Options& options);
  void Check() const;  // Throws UsageError.
};

// Decodes each utterance as hearken transcribe would, and writes the page to `path`.
// Utterances that cannot be used are named and left out; it throws if that is all of them.
void WriteReport(const ReportOptions& options, const AcousticModel& model,
                 const GraphDirectory& graph, std::span<const CorpusUtterance> utterances,
                 Backend& backend, ThreadPool& pool, const std::string& path);

// `hearken report`. `parsed` says which options the user gave.
void RunReportCommand(ReportOptions options, const BackendOptions& device, const Options& parsed,
                      const std::string& model_dir, const std::string& corpus,
                      const std::string& path);

}  // namespace hearken
