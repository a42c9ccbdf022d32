#include "commands/pack-command.h"

#include <algorithm>

#include "base/log.h"
#include "base/strings.h"
#include "commands/graph-command.h"
#include "commands/pack-tuning.h"
#include "feat/feature-extraction.h"
#include "io/file-group.h"
#include "io/files.h"
#include "io/line-reader.h"
#include "recognizer/graphs/graph-build.h"
#include "recognizer/models/model-directory.h"

namespace hearken {
namespace {

LstmModel ReadExperiment(const PackOptions& options, const Options& parsed,
                         const std::string& experiment) {
  if (!FileExists(experiment + "/final.nnet")) {
    throw Error("{}/final.nnet is missing; name the directory of a finished training", experiment);
  }
  if (!FileExists(options.fbank_config)) {
    throw Error("{} is missing; give --fbank-config, the options that made the training features",
                options.fbank_config);
  }
  const FbankOptions features = FbankConfig::Read(options.fbank_config).features;

  const bool borrows_stats = options.train_data.empty() && !options.valid_data.empty() &&
                             FileExists(options.valid_data + "/cmvn.scp");
  const std::string& speakers = borrows_stats ? options.valid_data : options.train_data;
  LstmModel model;
  if (FileExists(experiment + "/input.conf")) {
    RefuseEesenOptions(parsed, experiment);
    model = ReadTrainedModel(experiment, features, speakers);
  } else {
    model = ReadEesenModel(options.eesen, parsed, experiment);
    model.frontend.features = features;
    if (!speakers.empty()) model.frontend.input.stats = ReadTypicalSpeaker(speakers);
  }
  model.prior_scale = options.prior_scale;
  if (options.device.wants_int8()) model.network = model.network.Quantized();
  return model;
}

// The lang directory's lexicon, with the units' names.
std::string NameLexicon(const std::string& lang, const TokenList& tokens) {
  std::string text;
  LineReader reader(Input::FromPath(lang + "/lexicon_numbers.txt"));
  while (reader.Next()) {
    const std::vector<std::string_view> fields = SplitWords(reader.line());
    text += fields[0];
    for (const std::string_view field : std::span(fields).subspan(1)) {
      const int unit = ParseNumber<int>(field).value_or(0);
      if (unit < 1 || unit >= tokens.size()) {
        throw Error("{}: '{}' is no id of units.txt; make the lang directory again", reader.Where(),
                    Printable(field));
      }
      text += ' ' + tokens.UnitName(unit);
    }
    text += '\n';
  }
  return text;
}

void BuildGraph(const PackOptions& options, const std::string& lang, const TokenList& tokens,
                const std::string& directory) {
  GraphBuildOptions graph;
  graph.tokens = lang + "/units.txt";
  graph.lexicon = directory + "/lexicon.txt";
  graph.optional_separator = tokens.separator() != 0;  // As in a TLG.fst.
  graph.lm = options.lm;
  graph.language = options.language;
  if (options.lm.empty()) {
    graph.grammar = lang + "/G.fst";
    graph.grammar_words = lang + "/words.txt";
    if (!FileExists(graph.grammar)) {
      throw Error("{} is missing; give --lm, the ARPA file that the graph was made from",
                  graph.grammar);
    }
  }
  const std::string lexicon = NameLexicon(lang, tokens);
  MakeDirectories(directory);
  WriteFile(graph.lexicon, lexicon);
  BuildGraphDirectory(graph, ModelGraphPath(directory));
}

// Outside a model directory, files of a model's names are someone's own. The exception is a model
// that a kill has left without its model.conf.
void RequireModelDestination(const std::string& directory) {
  if (FileExists(directory + "/model.conf") ||
      FileExists(ModelGraphPath(directory) + "/graph.conf"))
    return;
  for (const char* name : {"fbank.conf", "global.cmvn", "final.nnet", "label.counts", "tokens.txt",
                           "tokens.model", "lexicon.txt"}) {
    if (!FileExists(directory + '/' + name)) continue;
    throw UsageError(
        "{0}/{1} is not part of a model, and would be replaced; name a directory of its own, such "
        "as {0}/model",
        directory, name);
  }
  RequireGraphDestination(ModelGraphPath(directory));
}

// An option that steers the tuning has no use without it.
void CheckCombination(const PackOptions& options, const Options& parsed) {
  const bool tune = !options.valid_data.empty();
  if (tune && (parsed.WasSet("lm-weight") || parsed.WasSet("word-penalty"))) {
    throw UsageError("--valid-data chooses --lm-weight and --word-penalty; give it or them");
  }
  for (const std::string_view name :
       SplitWords("allow-commands raw-rate use-gpu tf32 num-threads max-memory precision")) {
    const bool sets_storage = name == "precision" && (options.device.wants_int8() ||
                                                      options.device.precision == Precision::kFp32);
    if (!tune && parsed.WasSet(name) && !sets_storage)
      throw UsageError("--{} has no use without --valid-data", name);
  }
  options.input.raw.Format();
  options.device.Check();
}

}  // namespace

void PackOptions::Register(Options& options) {
  options.Add(
      "fbank-config", &fbank_config,
      "The file of compute-fbank-feats options with which the training features were made.");
  options.Add("lm", &lm, "An n-gram model in ARPA format; by default <lang-dir>/G.fst is used.");
  options.Add("train-data", &train_data,
              "The training data directory. Its cmvn.scp gives a typical speaker's statistics, for "
              "recordings that are too short for good CMVN of their own. By default, that of "
              "--valid-data is used.");
  options.Add("valid-data", &valid_data,
              "A data directory, with text and wav.scp, on which to tune the decoding weights and "
              "calibrate the confidences. An utterance whose audio cannot be read is taken from "
              "feats.scp.");
  options.Add(
      "lm-weight", &weights.lm_weight,
      "Without --valid-data, the language model weight to store: 1 over the acoustic scale.");
  options.Add(
      "word-penalty", &weights.word_penalty,
      "Without --valid-data, the word insertion penalty to store; below 0 favours more words.");
  options.Add("language", &language, kLanguageOptionHelp);
  options.Add("prior-scale", &prior_scale,
              "The posteriors are divided by the label priors raised to this power. If it is not "
              "given, --valid-data tunes it.");
  input.Register(options);
  device.Register(options);
  eesen.Register(options);
}

void RunPackCommand(const PackOptions& options, const Options& parsed,
                    const std::string& experiment, const std::string& lang,
                    const std::string& directory) {
  CheckCombination(options, parsed);
  GraphSettings weights = options.weights;
  DecoderSettings search;
  search.lm_weight = weights.lm_weight;
  search.word_penalty = weights.word_penalty;
  search.Check();
  if (IsSameFile(directory, experiment) || IsSameFile(directory, lang)) {
    throw UsageError("the model needs a directory of its own, such as {}/model", directory);
  }
  RequireModelDestination(directory);
  LstmModel model = ReadExperiment(options, parsed, experiment);
  for (const char* name : {"units.txt", "lexicon_numbers.txt"}) {
    if (FileExists(lang + '/' + name)) continue;
    throw Error("{}/{} is missing; copy it from the lang directory that training used", lang, name);
  }
  const TokenList tokens = TokenList::Read({lang + "/units.txt"});
  WithContext(experiment, [&] { model.Check(tokens.size()); });
  if (model.frontend.input.options.normalize == Normalization::kSpeaker &&
      model.frontend.input.stats.empty()) {
    LogWarning("without --train-data, short recordings will have more errors");
  }
  std::optional<PackTuner> tuner;
  if (!options.valid_data.empty())
    tuner.emplace(model, options.valid_data, options.input, options.device);
  FileGroup group;  // An older model here keeps its graph until the new one is whole.
  BuildGraph(options, lang, tokens, directory);
  const GraphDirectory graph(ModelGraphPath(directory));
  if (FileExists(directory + "/model.conf"))
    RemoveFile(directory + "/text.conf");  // An older model's.
  if (tuner) {
    const Tuning tuning = tuner->Tune(graph, !parsed.WasSet("prior-scale"));
    weights = tuning.settings;
    model.prior_scale = tuning.prior_scale;
  }
  weights.language = graph.settings().language;
  weights.Write(ModelGraphPath(directory));
  WriteModelDirectory(model, directory);
  group.Commit();
  LogInfo("wrote {}; try: hearken transcribe {} AUDIO", directory, ShellQuote(directory));
}

}  // namespace hearken
