#include "commands/graph-command.h"

#include <filesystem>

#include "base/input-record.h"
#include "base/log.h"
#include "base/strings.h"
#include "io/files.h"
#include "recognizer/models/model-directory.h"

namespace hearken {
namespace {

// Null if there is none that can be read, as when a damaged one is built again.
std::unique_ptr<GraphDirectory> OpenOldGraph(const std::string& directory) {
  if (!FileExists(directory + "/graph.bin")) return nullptr;
  for (const char* name : {"/graph.bin", "/tokens.txt", "/tokens.model"}) {
    if (!IsProtectedInput(directory + name)) AllowRewrite(directory + name);
  }
  try {
    return std::make_unique<GraphDirectory>(directory);
  } catch (const Error& error) {
    LogWarning("taking nothing over from the old graph: {}", error.what());
    return nullptr;
  }
}

// The model's lexicon.txt, which older models lack.
bool NamesLexiconOf(const std::string& path, const std::string& model) {
  const std::filesystem::path file(path);
  return file.filename() == "lexicon.txt" && IsSameFile(file.parent_path() / ".", model);
}

}  // namespace

void RequireGraphDestination(const std::string& directory) {
  if (FileExists(directory + "/graph.conf") || FileExists(directory + "/graph.bin")) return;
  for (const char* name : {"tokens.txt", "tokens.model", "tlg"}) {
    const std::string path = std::filesystem::path(directory) / name;
    if (!FileExists(path)) continue;
    throw UsageError(
        "{} is not part of a graph, and would be replaced; name a directory of its own, such as {}",
        path, (std::filesystem::path(directory) / "graph").string());
  }
}

void RunGraphCommand(GraphBuildOptions options, std::string directory) {
  if (NeedsImport(directory)) {
    throw UsageError(
        "{0} has no graph of its own to replace; run hearken import {0} DIR, and give DIR",
        ShellQuote(directory));
  }
  if (NeedsImport(options.tokens)) {
    options.tokens = ModelImport(options.tokens, {options.language, true}).Cache() + "/tokens.txt";
  } else if (!options.tokens.empty() && FileExists(options.tokens + "/model.conf")) {
    options.tokens += "/tokens.txt";
  }
  if (FileExists(directory + "/model.conf")) directory = ModelGraphPath(directory);
  const std::string model = ModelOfGraph(directory);
  if (options.tokens.empty() && !model.empty()) options.tokens = model + "/tokens.txt";
  options.Check();
  if (options.lm.empty() && options.phrases.empty() && options.grammar.empty() &&
      options.lexicon.empty() && !options.lexicon_free) {
    throw UsageError(
        "give --lm, --phrases, --grammar, --lexicon or --lexicon-free; hearken decode --greedy "
        "needs no graph");
  }
  if (model.empty()) RequireGraphDestination(directory);
  for (const std::string& input : {options.lexicon, options.lm, options.phrases})
    RecordInput(input);
  const TokenList tokens = options.ReadTokens();
  if (!model.empty() && !tokens.HasSameTokens(TokenList::ReadFromDirectory(model))) {
    throw Error("{} lists other tokens than the network of {} has; leave out --tokens",
                options.tokens, model);
  }

  InheritedSettings inherited;
  std::unique_ptr<GraphDirectory> old = OpenOldGraph(directory);
  if (old && !old->tokens().HasSameTokens(tokens)) old.reset();
  if (old && old->settings().lexicon_free == options.lexicon_free &&
      old->settings().free_loop == (options.lexicon_free && options.lm.empty()))
    inherited.weights = old->settings();
  if (old) {
    inherited.weights.calibration = old->settings().calibration;
    inherited.weights.language = old->settings().language;
  }
  std::optional<Pronouncer> pronouncer;
  if (!model.empty()) {
    inherited.rules = TextRules::Read(model);
    const bool wants_own = !options.lexicon_free &&
                           (options.lexicon.empty() || NamesLexiconOf(options.lexicon, model));
    if (wants_own && old) {
      inherited.pronouncer =
          &pronouncer.emplace(*old, FindModelLexicon(model), old->FindRules().language);
      options.lexicon.clear();
    } else if (wants_own) {
      options.lexicon = FindModelLexicon(model);
    }
    inherited.optional_separator = old && old->graph().separator() == compact::Separator::kOptional;
  }
  BuildGraphDirectory(options, tokens, directory, inherited);
  if (!model.empty() && !PretrainedModel::IsIn(model) && options.lm.empty() &&
      !inherited.weights.calibration.confidence_weights)
    LogInfo(
        "this model's confidences and rejection are not calibrated; hearken pack --valid-data and "
        "hearken train do that");
}

}  // namespace hearken
