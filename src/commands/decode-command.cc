#include "commands/decode-command.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "base/counted.h"
#include "base/log.h"
#include "base/strings.h"
#include "base/thread-pool.h"
#include "commands/result-files.h"
#include "io/files.h"
#include "lattice/lattice-io.h"
#include "lattice/rescore.h"
#include "recognizer/decoding/greedy.h"
#include "recognizer/decoding/posterior-batches.h"
#include "recognizer/decoding/search-setup.h"
#include "recognizer/graphs/graph-build.h"
#include "recognizer/graphs/hotword-list.h"
#include "recognizer/models/model-directory.h"
#include "recognizer/tuning/word-errors.h"
#include "text/transcripts.h"
#include "text/words.h"

namespace hearken {
namespace {

using Names = std::vector<std::string>;

// No option may be given to no effect.
void CheckCombination(const DecodeCommandOptions& options, const Options& parsed) {
  const auto refuse = [&](bool condition, std::string_view why, std::string_view names) {
    for (const std::string_view name : SplitWords(names)) {
      if (condition && parsed.WasSet(name)) throw UsageError("--{} has no use {}", name, why);
    }
  };
  CheckThreadCount(options.num_threads);
  refuse(options.greedy, "with --greedy",
         "lm-weight word-penalty beam max-active lattice-beam blank-threshold hotwords rescore-lm "
         "nbest lattices sweep unknown-words unknown-penalty reject-threshold speech-threshold");
  refuse(!options.sweep.empty(), "with --sweep",
         "lm-weight word-penalty lattice-beam rescore-lm nbest lattices format output-dir");
  refuse(options.sweep.empty(), "without --sweep", "lm-weights word-penalties save-weights");
  refuse(options.format != FormatId::kText && options.format != FormatId::kJson,
         fmt::format("with --format={}", EnumName(options.format)), "nbest");
  refuse(!options.output_dir.empty(), "with --output-dir", "output");
  refuse(options.lattices.empty(), "without --lattices", "lattice-words");
  refuse(options.output == "-" && options.output_dir.empty(), "without --output or --output-dir",
         "overwrite");
  refuse(options.decoder.hotwords.empty(), "without --hotwords", "hotword-boost");
}

class TranscriptWriter {
 public:
  explicit TranscriptWriter(const DecodeCommandOptions& options)
      : options_(options),
        format_(TranscriptFormat::Of(options.format)),
        guard_(options.overwrite),
        output_(options.output) {
    MakeDirectories(options.output_dir);
  }

  void Write(const std::string& key, Transcript transcript, int frames) {
    if (transcript.rejected)
      LogInfo("utterance {} is rejected, as it fits no sentence of the graph", key);
    if (transcript.partial) {
      LogWarning(
          "utterance {}: no sentence of the graph ends where it does, so its words are partial",
          key);
    }
    if (!format_.holds_many) transcript.duration = frames * options_.decoder.frame_shift;
    std::string text = format_.write(key, transcript);
    if (!options_.output_dir.empty()) {
      const std::string path = ResultPath(options_.output_dir, key, format_.extension, true);
      guard_.RequireWritable(path);
      WriteFile(path, text);
    } else if (format_.holds_many) {
      output_.Write(text);
    } else if (std::exchange(only_text_, std::move(text))) {
      throw UsageError("--format={} holds one utterance, and there are more; give --output-dir",
                       EnumName(options_.format));
    }
  }

  void Close() {
    if (only_text_) output_.Write(*only_text_);
    output_.Close();
  }

 private:
  const DecodeCommandOptions& options_;
  const TranscriptFormat& format_;
  ResultGuard guard_;
  Output output_;
  std::optional<std::string> only_text_;
};

void RequireSome(PosteriorBatches& batches, const DecodeCommandOptions& options) {
  if (batches.tally().done() == 0 && batches.tally().skipped() > 0)
    RemoveStaleResult(options.output);
  batches.RequireSome();
}

void RunGreedy(const DecodeCommandOptions& options, const TokenList& tokens, const Names& names,
               ThreadPool& pool) {
  PosteriorBatches batches(names, tokens, pool);
  TranscriptWriter output(options);
  for (std::vector<Posteriors> batch; !(batch = batches.Next()).empty();) {
    for (const Posteriors& utterance : batch) {
      output.Write(utterance.key,
                   DecodeGreedily(tokens, utterance.scores, options.decoder.frame_shift),
                   utterance.scores.rows());
      batches.tally().Done();
    }
  }
  RequireSome(batches, options);
  batches.tally().Finish(output);
  batches.RequireAll();
}

void RunSweep(const DecodeCommandOptions& options, const GraphDirectory& graph,
              const std::string& directory, const Names& names, ThreadPool& pool) {
  std::unordered_map<std::string, Names> references;
  const TextRules rules = graph.FindRules();
  for (const auto& [key, words] : OpenTranscripts(options.sweep)) {
    references.emplace(key, ReferenceUnits(rules.Apply(fmt::format("{}", fmt::join(words, " ")))));
  }
  PosteriorBatches batches(names, graph.tokens(), pool);
  std::vector<SweepUtterance> utterances;
  int64_t others = 0;
  for (std::vector<Posteriors> batch; !(batch = batches.Next()).empty();) {
    for (Posteriors& utterance : batch) {
      auto reference = references.extract(utterance.key);
      others += reference ? 0 : 1;
      batches.tally().Done();
      if (!reference) continue;
      utterances.push_back({{}, std::move(reference.mapped())});
      utterances.back().chunks.push_back({std::move(utterance.scores)});
    }
  }
  RequireSome(batches, options);
  if (utterances.empty()) {
    throw Error("no key of {} is among the posteriors; a .npy file's key is its name without .npy",
                options.sweep);
  }
  if (!references.empty()) {
    std::vector<std::string_view> keys;
    keys.reserve(references.size());
    for (const auto& entry : references) keys.push_back(entry.first);
    std::ranges::sort(keys);
    LogWarning("references with no posteriors are left out: {}", NameSome(keys));
  }
  LogInfo("sweeping over {}; {} more without a reference", Counted(utterances.size(), "utterance"),
          others);
  const SweepResult best = SweepWeights(graph, options.decoder, options.grid, utterances, pool);
  Output output(options.output);
  output.Write(best.table + best.summary + '\n');
  output.Close();
  if (options.save_weights) {
    GraphSettings settings = graph.settings();
    settings.lm_weight = best.lm_weight;
    settings.word_penalty = best.word_penalty;
    settings.unknown_words = options.decoder.unknown_words;
    settings.unknown_penalty = options.decoder.unknown_penalty;
    settings.Write(directory);
  }
  batches.RequireAll();
}

class SearchRun {
 public:
  SearchRun(const DecodeCommandOptions& options, const GraphDirectory& graph, const Names& names,
            ThreadPool& pool)
      : options_(options),
        graph_(graph),
        pool_(pool),
        batches_(names, graph.tokens(), pool),
        hotwords_(ReadHotwords(graph, options.decoder)),
        output_(options),
        lattices_(options.lattices) {
    decoders_.reserve(pool.size());
    for (int i = 0; i < pool.size(); ++i) {
      decoders_.emplace_back(graph, options.decoder, hotwords_ ? &*hotwords_ : nullptr);
    }
    if (!options.rescore_lm.empty()) Input::FromPath(options.rescore_lm);
  }

  void Run() {
    // The big model is read once for this many lattices.
    constexpr size_t kRescoredAtOnce = 20000;
    for (std::vector<Posteriors> batch; !(batch = batches_.Next()).empty();) {
      Search(batch);
      if (options_.rescore_lm.empty() || pending_.size() >= kRescoredAtOnce) WritePending();
    }
    WritePending();
    RequireSome(batches_, options_);
    if (!options_.lattice_words.empty()) decoders_[0].ListWords().Write(options_.lattice_words);
    batches_.tally().Finish(lattices_, output_);
    batches_.RequireAll();
  }

 private:
  struct Found {
    std::string key;
    int frames;
    PosteriorDecoder::Hypotheses hypotheses;
  };

  void Search(const std::vector<Posteriors>& batch) {
    std::vector<std::optional<PosteriorDecoder::Hypotheses>> results(batch.size());
    std::vector<std::string> failures(batch.size(),
                                      "no path through the graph fits its frames; widen --beam");
    pool_.ParallelFor(static_cast<int>(batch.size()), [&](int i, int worker) {
      try {
        results[i] =
            WithContext(batch[i].where, [&] { return decoders_[worker].Search(batch[i].scores); });
      } catch (const Error& error) {
        failures[i] = error.what();
      }
    });
    for (size_t i = 0; i < batch.size(); ++i) {
      if (auto& result = results[i]) {
        pending_.push_back({batch[i].key, batch[i].scores.rows(), std::move(*result)});
      } else {
        batches_.Skip(batch[i].key, failures[i]);
      }
    }
  }

  void Rescore() {
    std::vector<Lattice> lattices(pending_.size());
    const auto swap_all = [&] {
      for (size_t i = 0; i < pending_.size(); ++i)
        std::swap(lattices[i], pending_[i].hypotheses.lattice);
    };
    swap_all();
    LineReader arpa(Input::FromPath(options_.rescore_lm));
    RescoreLattices(graph_.graph(), arpa, lattices, RespellFor(graph_, options_.rescore_lm));
    swap_all();
  }

  void WritePending() {
    if (pending_.empty()) return;
    if (!options_.rescore_lm.empty()) Rescore();
    std::vector<Transcript> transcripts(pending_.size());
    pool_.ParallelFor(static_cast<int>(pending_.size()), [&](int i, int worker) {
      transcripts[i] = WithContext("utterance " + pending_[i].key, [&] {
        return decoders_[worker].Describe(pending_[i].hypotheses);
      });
    });
    for (size_t i = 0; i < pending_.size(); ++i) {
      output_.Write(pending_[i].key, std::move(transcripts[i]), pending_[i].frames);
      lattices_.Write(pending_[i].key, pending_[i].hypotheses.lattice);
      batches_.tally().Done();
    }
    pending_.clear();
  }

  const DecodeCommandOptions& options_;
  const GraphDirectory& graph_;
  ThreadPool& pool_;
  PosteriorBatches batches_;
  std::optional<Hotwords> hotwords_;
  TranscriptWriter output_;
  TableWriter<Lattice> lattices_;
  std::vector<PosteriorDecoder> decoders_;  // One for each thread.
  std::vector<Found> pending_;
};

}  // namespace

void DecodeCommandOptions::Register(Options& options) {
  options.Add("format", &format,
              "text for \"key word...\" lines; ctm or json to add word times and confidences; srt "
              "or vtt for subtitles; textgrid for Praat.");
  options.Add("output", &output,
              "The file for the transcripts of all the utterances; - is standard output.");
  options.Add("output-dir", &output_dir,
              "Write a file for each utterance into this folder, in place of --output.");
  RegisterHotwordOptions(decoder, options);
  options.Add("overwrite", &overwrite, kOverwriteOptionHelp);
  options.Add("frame-shift", &decoder.frame_shift,
              "Seconds from one frame to the next: 0.02 for wav2vec2, often 0.04 or 0.08 for "
              "others. A pretrained model's own is the default with its graph.");
  options.Add("nbest", &decoder.alternatives,
              "List up to this many sentences, with keys that end in -1, -2 and so on; json gives "
              "their costs too.");
  options.Add("lattices", &lattices, "Also write lattices in Kaldi's format, such as ark:lat.gz.");
  options.Add("lattice-words", &lattice_words,
              "With --lattices, write the symbol table of the lattices' words to this file.");
  RegisterSearchOptions(decoder, options);
  options.Add("rescore-lm", &rescore_lm,
              "Rescore the lattices with this ARPA file, of any size, in place of the graph's "
              "language model.");
  options.Add("greedy", &greedy,
              "Take the likeliest token of each frame. A token file may stand for <graph-dir>.");
  options.Add("blank", &blank,
              fmt::format("Only with --greedy and a token file. {}", kBlankOptionHelp));
  options.Add("language", &language,
              "The language to take from a vocab.json of several, when <graph-dir> is a token file "
              "or a pretrained model.");
  options.Add("sweep", &sweep,
              "A file of \"key word...\" references: print the word error rate of those utterances "
              "at each pair of weights.");
  grid.Register(options);
  options.Add("save-weights", &save_weights,
              "With --sweep, save the best weight and penalty as the graph's defaults.");
  options.Add("num-threads", &num_threads, "Utterances to decode at once; 0 for every core.");
}

void RunDecodeCommand(DecodeCommandOptions options, const Options& parsed, const std::string& name,
                      const Names& posteriors) {
  CheckCombination(options, parsed);
  const std::optional<PretrainedGraph> own = PretrainedGraph::Find(name, {options.language});
  const std::string graph = own ? own->directory : name;
  const bool is_cached = own && own->is_cached;
  if (is_cached && options.save_weights)
    throw UsageError("--save-weights needs a model directory; make one with hearken import");
  if (own && !parsed.WasSet("frame-shift")) options.decoder.frame_shift = own->frame_shift;
  options.decoder.times = options.format != FormatId::kText;
  options.decoder.keep_lattice = !options.lattices.empty() || !options.rescore_lm.empty();
  options.decoder.Check();
  if (options.decoder.times && !own && !parsed.WasSet("frame-shift")) {
    LogInfo("times assume {} s frames; give --frame-shift if the model's differ",
            options.decoder.frame_shift);
  }
  ResultGuard(options.overwrite).RequireWritable(options.output);
  ThreadPool pool(options.num_threads);
  if (FileExists(graph) && !IsDirectory(graph)) {
    if (!options.greedy) {
      throw UsageError("{} is a file; name the directory that hearken graph made, or give --greedy",
                       graph);
    }
    return RunGreedy(options, TokenList::Read({graph, options.blank, "", options.language}),
                     posteriors, pool);
  }
  for (const std::string_view option : {"blank", "language"}) {
    if (parsed.WasSet(option) && !(is_cached && option == "language"))
      throw UsageError("a graph has its {0}; give --{0} to hearken graph", option);
  }
  const GraphDirectory directory(graph);
  options.decoder.TakeWeights(directory, parsed, false);
  if (options.greedy) return RunGreedy(options, directory.tokens(), posteriors, pool);
  if (!options.sweep.empty()) return RunSweep(options, directory, graph, posteriors, pool);
  SearchRun(options, directory, posteriors, pool).Run();
}

}  // namespace hearken
