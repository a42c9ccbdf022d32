#include "commands/import-command.h"

#include "base/log.h"
#include "base/strings.h"
#include "base/thread-pool.h"
#include "io/files.h"
#include "recognizer/models/model-import.h"

namespace hearken {

void ImportOptions::Register(Options& options) {
  options.Add("language", &language, kAdapterOptionHelp);
  options.Add("precision", &precision,
              "The precision in which the model is stored, and runs by default. int8 stores "
              "quantised weights, which a CPU can run only in int8; int16 and fp32 store floats, "
              "which take four times the space.");
  options.Add("num-threads", &num_threads, "CPU threads for quantising; 0 for every core.");
}

void RunImportCommand(const ImportOptions& options, const std::string& model,
                      const std::string& directory) {
  CheckThreadCount(options.num_threads);
  if (NeedsGpu(options.precision)) throw UsageError("--precision must be int8, int16 or fp32");
  if (FileExists(model + "/model.conf")) throw UsageError("{} is a model directory already", model);
  if (directory.empty() || NeedsImport(directory))
    throw UsageError(
        "'{}' cannot be the model directory; give the model first, and then a new directory",
        directory);
  if (!NeedsImport(model)) {
    throw Error(
        "{0} is not a folder with a config.json; for a model on Hugging Face's hub, write "
        "hf:OWNER/NAME",
        model);
  }
  for (const char* name :
       {"model.conf", "encoder.safetensors", "tokens.txt", "tokens.model", "text.conf",
        "lexicon.txt", "model-card.md", "graph/graph.bin", "graph/tokens.txt"}) {
    if (FileExists(directory + '/' + name))
      throw UsageError("{}/{} exists; name a new directory", directory, name);
  }
  ModelImport(model, {options.language}).WriteTo(directory, options.precision, options.num_threads);
  LogInfo("wrote {0}; try: hearken transcribe {0} AUDIO", ShellQuote(directory));
}

}  // namespace hearken
