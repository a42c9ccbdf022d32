#include "report/report.h"

#include "base/log.h"
#include "base/stopwatch.h"
#include "base/strings.h"
#include "base/tally.h"
#include "corpus/corpus-audio.h"
#include "io/files.h"
#include "model/lstm/inference-nnet.h"
#include "recognizer/corpus-scorer.h"
#include "recognizer/result-files.h"
#include "report/figures.h"
#include "report/history.h"
#include "report/page.h"
#include "report/statistics.h"

namespace hearken {
namespace {

constexpr size_t kBatch = CorpusScorer::kBatch;
constexpr double kLongestDrawn = 40;

class Evaluation {
 public:
  Evaluation(const AcousticModel& model, const GraphDirectory& graph, Backend& backend,
             ThreadPool& pool, const std::optional<PcmFormat>& raw, ReportFindings& findings)
      : model_(model),
        graph_(graph),
        pool_(pool),
        findings_(findings),
        scorer_(model, backend, pool, raw),
        reader_(raw) {
    for (int i = 0; i < pool.size(); ++i) analyzers_.emplace_back(graph, findings.decoder);
    findings.decoding_time = {{"audio and features", 0}, {"network", 0}, {"search and causes", 0}};
  }

  void Add(std::span<const CorpusUtterance> batch) {
    const int count = static_cast<int>(batch.size());
    Stopwatch watch;
    std::vector<ScoredUtterance> scored = scorer_.Prepare(batch);
    findings_.decoding_time[0].second += watch.Lap();
    scorer_.Score(scored);
    findings_.decoding_time[1].second += watch.Lap();
    std::vector<Outcome> outcomes(count);
    pool_.ParallelFor(count, [&](int i, int worker) {
      if (!scored[i].failure.empty()) return;
      for (Piece& piece : scored[i].pieces) scorer_.scorer().ApplyPriors(piece.frames);
      const std::vector<std::string_view> words = SplitWords(batch[i].text);
      try {
        outcomes[i] = analyzers_[worker].Analyze({words.begin(), words.end()}, scored[i].pieces);
      } catch (const Error& error) {
        scored[i].failure = error.what();
      }
    });
    findings_.decoding_time[2].second += watch.Lap();

    for (int i = 0; i < count; ++i) {
      if (!scored[i].failure.empty()) {
        tally_.Skip(batch[i].key, scored[i].failure);
        findings_.skipped.push_back(batch[i].key + ": " + scored[i].failure);
        continue;
      }
      outcomes[i].key = batch[i].key;
      outcomes[i].speaker = batch[i].speaker;
      outcomes[i].seconds = scored[i].seconds;
      findings_.outcomes.push_back(std::move(outcomes[i]));
      sources_.push_back(&batch[i]);
      tally_.Done();
    }
  }

  // Of the worst utterances, and of right ones if those are too few. Their audio is read again.
  void Draw(size_t count) {
    std::vector<size_t> order = RankWorst(findings_.outcomes);
    for (size_t i = 0; i < sources_.size(); ++i) {
      if (findings_.outcomes[i].errors() == 0) order.push_back(i);
    }
    FbankOptions options = model_.features;
    options.use_energy = false;
    options.use_log = options.use_power = true;
    const Fbank fbank(options);
    for (const size_t i : order) {
      if (findings_.figures.size() == count) break;
      const double seconds = findings_.outcomes[i].seconds;
      if (seconds > kLongestDrawn) continue;
      const std::vector<float> samples = ReadSamples(*sources_[i]);
      findings_.figures[i] = DrawSound({fbank.Compute(samples, 0), scorer_.scorer().Score(samples),
                                        seconds, model_.frame_shift()},
                                       graph_.tokens());
    }
  }

  const Tally& tally() const { return tally_; }

 private:
  std::vector<float> ReadSamples(const CorpusUtterance& utterance) {
    reader_.Open(utterance, model_.sample_rate());
    return reader_.ReadRest();
  }

  const AcousticModel& model_;
  const GraphDirectory& graph_;
  ThreadPool& pool_;
  ReportFindings& findings_;
  CorpusScorer scorer_;
  UtteranceReader reader_;
  std::vector<ErrorAnalyzer> analyzers_;
  std::vector<const CorpusUtterance*> sources_;  // Of the outcomes.
  Tally tally_;
};

struct Summary {
  std::string rate;  // Kaldi's %WER line.
  int64_t skipped;
};

// `skipped` is what was left out before.
Summary Write(const ReportOptions& options, const AcousticModel& model, const GraphDirectory& graph,
              std::span<const CorpusUtterance> utterances, std::vector<std::string> skipped,
              Backend& backend, ThreadPool& pool, Output& output) {
  ReportFindings findings;
  findings.title = options.title;
  findings.decoder = options.decoder;
  findings.decoder.frame_shift = model.frame_shift();
  findings.worst = options.worst;
  findings.skipped = std::move(skipped);
  if (!options.experiment.empty()) findings.history = ReadHistory(options.experiment);

  Evaluation evaluation(model, graph, backend, pool, options.input.raw.Format(), findings);
  for (size_t done = 0; done < utterances.size(); done += kBatch) {
    evaluation.Add(utterances.subspan(done, std::min(kBatch, utterances.size() - done)));
  }
  if (evaluation.tally().done() == 0) RemoveStaleResult(output.name());
  evaluation.tally().RequireSome();
  evaluation.Draw(options.spectrograms);
  output.Write(FormatPage(findings));
  output.Close();
  if (evaluation.tally().skipped() > 0) evaluation.tally().Report();

  Score score;
  score.characters = CountsCharacters(findings.outcomes);
  for (const Outcome& outcome : findings.outcomes) AddOutcome(outcome, score);
  const std::string lines = score.Report();
  return {lines.substr(0, lines.find('\n')), evaluation.tally().skipped()};
}

}  // namespace

void ReportOptions::Register(Options& options) {
  options.Add("experiment", &experiment,
              "Where net-train or Eesen's scripts trained the network, for the curves. By default, "
              "where hearken train does.");
  options.Add("title", &title, "The page's heading; by default the two names.");
  options.Add("worst", &worst, "How many wrong utterances to show word by word.");
  options.Add("spectrograms", &spectrograms, "How many to show with spectrogram and posteriors.");
  input.Register(options);
  decoder.RegisterSearch(options);
}

void ReportOptions::Check() const {
  if (worst < 0 || spectrograms < 0) {
    throw UsageError("--worst and --spectrograms must not be negative");
  }
  input.raw.Format();
  decoder.Check();
}

void WriteReport(const ReportOptions& options, const AcousticModel& model,
                 const GraphDirectory& graph, std::span<const CorpusUtterance> utterances,
                 Backend& backend, ThreadPool& pool, const std::string& path) {
  options.Check();
  Output output = Output::ToPath(path);
  Write(options, model, graph, utterances, {}, backend, pool, output);
}

void RunReportCommand(ReportOptions options, const BackendOptions& device, const Options& parsed,
                      const std::string& model_dir, const std::string& corpus,
                      const std::string& path) {
  options.Check();
  // So that a slip in the order of the arguments overwrites no corpus.
  if (!path.ends_with(".html") && !path.ends_with(".htm")) {
    throw UsageError("the report is '{}', but its name must end in .html", Printable(path));
  }
  std::unique_ptr<Backend> backend = OpenBackend(device);
  const ModelDirectory model(model_dir);
  const Nnet& network = model.acoustic().network;
  if (network.quantized) backend = OpenBackend(DeviceFor(network, device));
  options.decoder.TakeWeights(model.graph(), parsed);
  if (options.title.empty()) options.title = fmt::format("{} on {}", model_dir, corpus);
  if (options.experiment.empty()) {
    options.experiment = model_dir + "/work/net";
    if (!IsDirectory(options.experiment)) LogInfo("the report has no curves without --experiment");
  } else if (ReadHistory(options.experiment).empty()) {
    throw Error("{} has no epoch in epochs.tsv or log/cv.iter*.log; name a directory of training",
                options.experiment);
  }
  Output output = Output::ToPath(path);

  const SpeechCorpus read =
      ReadSpeechCorpus(corpus, {model.graph().FindRules(), options.input.allow_commands});
  std::vector<CorpusProblem> problems = read.problems;
  std::erase_if(problems, [](const CorpusProblem& problem) { return !problem.left_out; });
  LogProblems(problems, 3);
  if (read.utterances.empty()) {
    if (!problems.empty()) RemoveStaleResult(path);
    throw Error("{} has no utterance with both audio and a transcript", corpus);
  }
  std::vector<std::string> skipped;
  skipped.reserve(problems.size());
  for (const CorpusProblem& problem : problems) {
    skipped.push_back(fmt::format("{}: {}: {}", problem.where, problem.kind, problem.detail));
  }
  ThreadPool pool(device.num_threads);
  const Summary summary = Write(options, model.acoustic(), model.graph(), read.utterances,
                                std::move(skipped), *backend, pool, output);
  LogInfo("wrote {}", path);
  Output result("-");
  result.Write(summary.rate + '\n');
  result.Close();
  if (const int64_t failed =
          summary.skipped + std::ranges::count_if(problems, &CorpusProblem::is_failure);
      failed > 0) {
    throw Error(
        "the rate leaves out {} of the corpus's utterances; the warnings above and the page name "
        "them",
        failed);
  }
}

}  // namespace hearken
