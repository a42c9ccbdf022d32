#include "commands/pack-command.h"

#include <algorithm>

#include "base/log.h"
#include "base/strings.h"
#include "base/tally.h"
#include "commands/graph-command.h"
#include "feat/feature-extraction.h"
#include "io/file-group.h"
#include "io/files.h"
#include "io/line-reader.h"
#include "matrix/cpu/cpu-backend.h"
#include "model/lstm/inference-nnet.h"
#include "model/lstm/nnet-file.h"
#include "recognizer/audio-scorer.h"
#include "recognizer/graph-build.h"
#include "recognizer/transcriber.h"
#include "recognizer/weight-sweep.h"
#include "text/text-breaks.h"
#include "text/transcripts.h"

namespace hearken {
namespace {

AcousticModel ReadExperiment(const PackOptions& options, const Options& parsed,
                             const std::string& experiment) {
  if (!FileExists(experiment + "/final.nnet")) {
    throw Error("{}/final.nnet is missing; name the directory of a finished training", experiment);
  }
  if (!FileExists(options.fbank_config)) {
    throw Error("{} is missing; give --fbank-config, the options that made the training features",
                options.fbank_config);
  }
  FbankOptions features;
  ExtractionOptions unused;  // They are about the training audio, not about the features.
  Options list;
  features.Register(list);
  unused.Register(list);
  list.ReadConfig(options.fbank_config);

  AcousticModel model;
  if (FileExists(experiment + "/input.conf")) {
    RefuseEesenOptions(parsed, experiment);
    model = ReadTrainedModel(experiment, features, options.train_data);
  } else {
    model = ReadEesenModel(options.eesen, parsed, experiment);
    model.features = features;
    if (!options.train_data.empty()) model.stats = ReadTypicalSpeaker(options.train_data);
  }
  model.prior_scale = options.prior_scale;
  if (options.int8) model.network = Quantize(model.network);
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

// Each utterance is scored as if its speaker were unknown, as the model will meet them.
std::vector<SweepUtterance> ScoreValidation(const AcousticModel& model, const std::string& data) {
  constexpr size_t kMostUtterances = 300;
  constexpr size_t kBatch = 16;
  std::vector<std::pair<std::string, std::vector<std::string>>> references;
  for (auto& [key, words] : OpenTranscripts(data + "/text")) references.emplace_back(key, words);
  RandomAccessTableReader<Matrix> features("scp:" + data + "/feats.scp");
  CpuBackend backend(0);
  AudioScorer scorer(model, backend);
  Tally tally;
  std::vector<SweepUtterance> utterances;
  std::vector<Matrix> inputs;
  const size_t count = std::min(references.size(), kMostUtterances);
  for (size_t i = 0; i < count; ++i) {
    const auto& [key, words] = references[i * references.size() / count];
    const Matrix* feats = features.Find(key);
    if (feats == nullptr || feats->empty()) {
      tally.Skip(key, "it has no features");
      continue;
    }
    if (model.input.InputDim(feats->cols()) != model.network.input_dim()) {
      throw Error("{}/feats.scp has {} columns, which are not the model's features", data,
                  feats->cols());
    }
    inputs.push_back(WithContext(key, [&] { return scorer.PrepareFeatures(*feats); }));
    utterances.push_back({{}, SplitForScoring(words)});
    tally.Done();
  }
  tally.RequireSome();
  for (size_t done = 0; done < inputs.size();) {
    const std::span batch = std::span(inputs).subspan(done, std::min(kBatch, inputs.size() - done));
    for (Matrix& scores : scorer.ScoreInputs(batch)) {
      scorer.ApplyPriors(scores);
      utterances[done++].pieces.push_back({std::move(scores)});
    }
  }
  return utterances;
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

// One weight after the other: a whole grid would take four times as long, and gain little.
GraphSettings TuneWeights(const GraphDirectory& graph, std::span<const SweepUtterance> utterances) {
  ThreadPool pool;
  const auto sweep = [&](const SweepOptions& grid) {
    return SweepWeights(graph, ModelDecoderSettings(), grid, utterances, pool);
  };
  const float weight = sweep({"0.2,0.3,0.45,0.65,0.9,1.25,1.7,2.3", "0"}).lm_weight;
  const SweepResult best = sweep({fmt::format("{}", weight), SweepOptions().word_penalties});
  const std::string_view table = Trim(best.table);
  LogInfo("{} validation utterances, each by itself: {}", utterances.size(),
          table.substr(table.rfind('\n') + 1));
  return {.lm_weight = best.lm_weight, .word_penalty = best.word_penalty};
}

}  // namespace

void PackOptions::Register(Options& options) {
  options.Add("fbank-config", &fbank_config, "The options that made the training features.");
  options.Add("lm", &lm, "An n-gram model in ARPA format; by default <lang-dir>/G.fst is used.");
  options.Add(
      "train-data", &train_data,
      "A data directory whose cmvn.scp shows a typical speaker, for audio that is too short "
      "to have good statistics of its own.");
  options.Add("valid-data", &valid_data,
              "A data directory, with text and feats.scp, to tune the two weights on.");
  options.Add("lm-weight", &weights.lm_weight,
              "Instead, the weight of the language model: 1 over the acoustic scale.");
  options.Add("word-penalty", &weights.word_penalty, "And the cost of each word.");
  options.Add("language", &language, kLanguageOptionHelp);
  options.Add("prior-scale", &prior_scale, "Power of the priors that divide the posteriors.");
  options.Add("int8", &int8,
              "Round the network to 8 bits: smaller and faster, but only for the CPU.");
  eesen.Register(options);
}

void RunPackCommand(const PackOptions& options, const Options& parsed,
                    const std::string& experiment, const std::string& lang,
                    const std::string& directory) {
  const bool tune = !options.valid_data.empty();
  if (tune && (parsed.WasSet("lm-weight") || parsed.WasSet("word-penalty"))) {
    throw UsageError("--valid-data chooses --lm-weight and --word-penalty; give it or them");
  }
  GraphSettings weights = options.weights;
  DecoderSettings search;
  search.lm_weight = weights.lm_weight;
  search.word_penalty = weights.word_penalty;
  search.Check();
  if (IsSameFile(directory, experiment) || IsSameFile(directory, lang)) {
    throw UsageError("the model needs a directory of its own, such as {}/model", directory);
  }
  RequireModelDestination(directory);
  const AcousticModel model = ReadExperiment(options, parsed, experiment);
  const TokenList tokens = TokenList::Read({lang + "/units.txt"});
  WithContext(experiment, [&] { model.Check(tokens.size()); });
  if (model.input.normalize == "speaker" && model.stats.empty()) {
    LogWarning("without --train-data, short recordings will have more errors");
  }
  std::vector<SweepUtterance> utterances;
  if (tune) utterances = ScoreValidation(model, options.valid_data);

  FileGroup group;  // An older model here keeps its graph until the new one is whole.
  BuildGraph(options, lang, tokens, directory);
  const GraphDirectory graph(ModelGraphPath(directory));
  if (tune) weights = TuneWeights(graph, utterances);
  weights.language = graph.settings().language;
  weights.Write(ModelGraphPath(directory));
  if (FileExists(directory + "/model.conf"))
    RemoveFile(directory + "/text.conf");  // An older model's.
  WriteModelDirectory(model, directory);
  group.Commit();
  LogInfo("wrote {}; try: hearken transcribe {} AUDIO", directory, ShellQuote(directory));
}

}  // namespace hearken
