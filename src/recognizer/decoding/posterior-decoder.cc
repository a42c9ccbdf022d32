#include "recognizer/decoding/posterior-decoder.h"

#include <algorithm>
#include <cmath>

#include "base/strings.h"
#include "graph/fst/token-fst.h"
#include "lattice/bayes-risk.h"
#include "lattice/select-paths.h"
#include "recognizer/decoding/confidence.h"
#include "recognizer/decoding/greedy.h"
#include "recognizer/decoding/speech-gate.h"
#include "text/text-breaks.h"
#include "text/words.h"

namespace hearken {
namespace {

// An unknown word costs the language model as much as if each of its units were drawn at random.
UnknownWords AllowUnknownWords(const GraphDirectory& graph, float cost) {
  if (!graph.CanSpellUnknownWords()) {
    throw UsageError(
        "--unknown-words needs a graph of an n-gram of words, and tokens that separate words or "
        "mark their starts");
  }
  const TokenList& tokens = graph.tokens();
  const bool has_bounds =
      tokens.has_word_pieces() || graph.graph().separator() == compact::Separator::kRequired;
  UnknownWords unknown{{{}}, cost, std::log(static_cast<float>(tokens.size()))};
  for (int32_t unit = 1; unit < tokens.size(); ++unit) {
    const TokenList::Piece piece = tokens.PieceOf(unit);
    const bool is_bare_mark = tokens.UnitName(unit) == kWordStartMark;
    const bool is_marker = IsMarker(piece.text) || AsciiLower(piece.text) == "[unk]";
    const bool spells = is_bare_mark || (!piece.text.empty() && !is_marker &&
                                         static_cast<unsigned char>(piece.text[0]) > ' ');
    const bool may_begin =
        has_bounds ? piece.starts_word == tokens.has_word_pieces() : HasUnspacedScript(piece.text);
    unknown.roles.push_back({.begins = spells && may_begin,
                             .continues = spells && has_bounds && !piece.starts_word,
                             .ends = spells && !is_bare_mark});
  }
  return unknown;
}

CompactDecoderOptions SearchOptionsFor(const GraphDirectory& graph,
                                       const DecoderSettings& settings) {
  CompactDecoderOptions options = settings.ForSearch();
  if (settings.unknown_words) {
    options.unknown = AllowUnknownWords(graph, settings.unknown_penalty / settings.lm_weight);
  }
  return options;
}

std::string SpellFrames(const TokenList& tokens, const Path& path, WordFrames frames) {
  std::vector<int32_t> units;
  for (int32_t frame = frames.begin; frame < frames.end; ++frame) {
    const int32_t token = path.tokens[frame];
    if (token != kBlankToken && (frame == frames.begin || token != path.tokens[frame - 1])) {
      units.push_back(token - UnitToken(0));
    }
  }
  std::string text;
  for (const TokenList::Word& word : tokens.JoinIntoWords(units)) text += word.text;
  return text.empty() ? std::string(kUnknownWord) : text;
}

}  // namespace

void DecoderSettings::RegisterSearch(Options& options) {
  options.Add("lm-weight", &lm_weight,
              "The language model weight, above 0. The default is the one saved with the graph.");
  options.Add("word-penalty", &word_penalty,
              "The word insertion penalty; below 0 favours more words. The default is the one "
              "saved with the graph.");
  options.Add("beam", &beam,
              "Drop paths whose log-probability is this far below the best; a wider beam is slower "
              "and more accurate.");
  options.Add("max-active", &max_active, "The most paths to keep on a frame.");
  options.Add(
      "blank-threshold", &blank_threshold,
      "Skip the frames on which the blank's probability is above this, for speed; 1 skips none.");
  options.Add("unknown-words", &unknown_words,
              "Also allow out-of-vocabulary words, as the tokens spell them. The default is the "
              "one saved with the graph.");
  options.Add("unknown-penalty", &unknown_penalty,
              "With --unknown-words, the extra cost of each out-of-vocabulary word. The default is "
              "the one saved with the graph.");
  options.Add(
      "speech-threshold", &calibration.speech_threshold,
      "Give no words, as in music, where the blank's log-probability stays above minus this for a "
      "second on each side; 0 turns that off. A model directory has its own default.");
  options.Add(
      "reject-threshold", &calibration.reject_threshold,
      "With a phrase list or grammar, drop a sentence that fits the sound worse than this. Higher "
      "accepts more, and 0 accepts all. A value saved with the graph is the default.");
}

void DecoderSettings::TakeWeights(const GraphDirectory& graph, const Options& options,
                                  bool has_priors) {
  TakeWeights(graph, std::bind_front(&Options::WasSet, &options), has_priors);
}

void DecoderSettings::TakeWeights(const GraphDirectory& graph,
                                  const std::function<bool(std::string_view)>& was_set,
                                  bool has_priors) {
  const GraphSettings& stored = graph.settings();
  if (!was_set("lm-weight")) lm_weight = stored.lm_weight;
  if (stored.free_loop && was_set("lm-weight"))
    throw UsageError(
        "--lm-weight has no use without a language model; hearken graph --lm adds one");
  // A rare word's pieces are far less likely than its letters would be.
  if (stored.free_loop && !hotwords.empty() && !was_set("hotword-boost")) {
    hotword_boost = graph.tokens().has_word_pieces() ? 12 : 7;
    boosts_by_length = true;
  }
  if (!was_set("word-penalty")) word_penalty = stored.word_penalty;
  if (!was_set("unknown-words"))
    unknown_words = stored.unknown_words && graph.CanSpellUnknownWords();
  if (!was_set("unknown-penalty")) unknown_penalty = stored.unknown_penalty;
  calibration.confidence_weights = stored.calibration.confidence_weights;
  if (has_priors && !was_set("speech-threshold"))
    calibration.speech_threshold =
        stored.calibration.speech_threshold / (graph.IsClosed() ? 2.0F : 1.0F);
  if (!was_set("reject-threshold")) {
    calibration.reject_threshold = stored.calibration.reject_threshold;
  } else if (!graph.IsClosed()) {
    throw UsageError(
        "--reject-threshold has no use with a language model; it is for phrase lists and grammars");
  }
  if (was_set("unknown-penalty") && !unknown_words)
    throw UsageError("--unknown-penalty has no use without --unknown-words");
}

void DecoderSettings::Check() const {
  const auto require = [](bool holds, std::string_view rule) {
    if (!holds) throw UsageError("{}", rule);
  };
  require(lm_weight >= 1e-3F && lm_weight <= 1e3F, "--lm-weight must be from 0.001 to 1000");
  require(std::abs(word_penalty) <= 1e3F, "--word-penalty must be from -1000 to 1000");
  require(std::abs(unknown_penalty) <= 1e3F, "--unknown-penalty must be from -1000 to 1000");
  require(beam > 0 && lattice_beam > 0, "--beam and --lattice-beam must be above 0");
  require(hotword_boost >= 0 && std::isfinite(hotword_boost), "--hotword-boost must be at least 0");
  require(calibration.speech_threshold >= 0, "--speech-threshold must be at least 0");
  require(calibration.reject_threshold >= 0, "--reject-threshold must be at least 0");
  require(alternatives >= 0, "--nbest must be at least 0");
  require(frame_shift > 0 && std::isfinite(frame_shift), "--frame-shift must be above 0");
  ForSearch().Check();
}

CompactDecoderOptions DecoderSettings::ForSearch() const {
  CompactDecoderOptions options;
  options.search.acoustic_scale = 1 / lm_weight;
  options.search.beam = beam / lm_weight;
  options.search.max_active = max_active;
  options.search.keep_lattice = needs_lattice();
  options.search.lattice_beam = lattice_beam / lm_weight;
  options.word_penalty = word_penalty / lm_weight;
  options.blank_threshold = blank_threshold;
  return options;
}

PosteriorDecoder::PosteriorDecoder(const GraphDirectory& graph, const DecoderSettings& settings,
                                   const Hotwords* hotwords)
    : graph_(graph),
      settings_(settings),
      rejects_(settings.calibration.reject_threshold > 0 && graph.IsClosed()),
      decoder_(graph.graph(), SearchOptionsFor(graph, settings), hotwords) {}

std::optional<PosteriorDecoder::Hypotheses> PosteriorDecoder::Search(ConstMatrixView scores) {
  const std::optional<Matrix> gated =
      GateSpeech(scores, settings_.frame_shift, settings_.calibration.speech_threshold);
  if (gated) scores = *gated;
  const SearchEnd end = decoder_.Decode(scores);
  if (end == SearchEnd::kNoPath) return std::nullopt;
  Hypotheses hypotheses;
  hypotheses.partial = end == SearchEnd::kPartial;
  if (settings_.times || rejects_) hypotheses.costs.emplace(scores.cols()).Append(scores);
  if (settings_.needs_lattice()) {
    hypotheses.lattice = decoder_.WordLattice().lattice;
  } else {
    hypotheses.path = decoder_.BestPath();
  }
  return hypotheses;
}

Transcript PosteriorDecoder::Describe(const Hypotheses& hypotheses, bool goes_on) const {
  Lattice scaled = hypotheses.lattice;
  ScaleLattice({.graph = settings_.lm_weight}, scaled);
  const Path path = settings_.needs_lattice() ? BestPath(scaled).value_or(Path()) : hypotheses.path;

  Transcript transcript;
  const std::optional<FrameCosts>& costs = hypotheses.costs;
  transcript.rejected = rejects_ && costs &&
                        ((hypotheses.partial && !goes_on) ||
                         Misfit(*costs, path) > settings_.calibration.reject_threshold);
  if (transcript.rejected) return transcript;
  transcript.partial = hypotheses.partial;
  transcript.words = Name(path, settings_.times && costs ? Time(&scaled, path, *costs)
                                                         : std::vector<Transcript::Word>());
  transcript.alternatives = ListAlternatives(hypotheses.lattice, costs);
  transcript.most_alternatives = settings_.alternatives;
  return transcript;
}

Transcript PosteriorDecoder::SearchSoFar(ConstMatrixView scores) {
  HEARKEN_CHECK(!settings_.needs_lattice());
  const std::optional<Matrix> gated =
      GateSpeech(scores, settings_.frame_shift, settings_.calibration.speech_threshold);
  if (gated) scores = *gated;
  int done = 0;
  while (done < std::min(searched_.rows(), scores.rows()) &&
         std::ranges::equal(searched_.Row(done), scores.Row(done)))
    ++done;
  if (done == 0 || done < searched_.rows()) {
    done = 0;
    decoder_.Begin();
    searched_ = {};
    searched_costs_ = FrameCosts(scores.cols());
  }
  const ConstMatrixView fresh = scores.Rows(done, scores.rows() - done);
  for (int frame = 0; frame < fresh.rows(); ++frame) decoder_.Step(fresh.Row(frame));
  searched_.AppendRows(fresh);
  searched_costs_.Append(fresh);

  Transcript transcript;
  if (decoder_.Pause() == SearchEnd::kNoPath) return transcript;
  const Path path = decoder_.BestPath();
  if (!rejects_ || Misfit(searched_costs_, path) <= settings_.calibration.reject_threshold)
    transcript.words = Name(path, Time(nullptr, path, searched_costs_));
  return transcript;
}

SymbolTable PosteriorDecoder::ListWords() const {
  SymbolTable words;
  words.Add(kEpsilonSymbol);
  for (int32_t word = 1; word < decoder_.unknown_word(); ++word)
    words.Add(decoder_.Word(word), word);
  if (settings_.unknown_words) {
    // A lexicon may have that name already.
    words.Add(words.Find(kUnknownWord) ? "<unknown-word>" : kUnknownWord, decoder_.unknown_word());
  }
  return words;
}

std::vector<Transcript::Word> PosteriorDecoder::Name(const Path& path,
                                                     std::vector<Transcript::Word> spans) const {
  const std::vector<int32_t>& words = path.words;
  spans.resize(words.size());
  if (!graph_.settings().lexicon_free) {
    std::vector<WordFrames> frames;
    for (size_t i = 0; i < words.size(); ++i) {
      spans[i].text = decoder_.Word(words[i]);
      if (words[i] != decoder_.unknown_word()) continue;
      spans[i].text = settings_.unknown_name;
      if (!settings_.unknown_name.empty()) continue;
      if (frames.empty()) frames = decoder_.FindWordFrames(path);
      spans[i].text = SpellFrames(graph_.tokens(), path, frames[i]);
    }
    return spans;
  }
  std::vector<TimedUnit> units;
  units.reserve(words.size());
  for (size_t i = 0; i < words.size(); ++i) {
    units.push_back({graph_.tokens().units().Find(decoder_.Word(words[i])).value_or(0), spans[i]});
  }
  return JoinTimedUnits(graph_.tokens(), units);
}

std::vector<Transcript::Word> PosteriorDecoder::Time(const Lattice* scaled, const Path& path,
                                                     const FrameCosts& costs) const {
  const std::vector<WordFrames> frames = decoder_.FindWordFrames(path);
  std::vector<WordEvidence> evidence = GatherEvidence(costs, path, frames, settings_.frame_shift);
  if (scaled != nullptr) {
    const RiskResult risk = AssessRisk(*scaled, path.words, false);
    HEARKEN_CHECK(risk.hypothesis.words.size() == frames.size());
    for (size_t i = 0; i < frames.size(); ++i)
      evidence[i].posterior = static_cast<float>(risk.hypothesis.words[i].confidence);
  }
  std::vector<Transcript::Word> spans(frames.size());
  for (size_t i = 0; i < frames.size(); ++i) {
    spans[i] = {.text = "",
                .start = frames[i].begin * settings_.frame_shift,
                .end = frames[i].end * settings_.frame_shift,
                .confidence = Confidence(evidence[i], settings_.calibration),
                .evidence = evidence[i]};
  }
  return spans;
}

std::vector<Transcript::Alternative> PosteriorDecoder::ListAlternatives(
    const Lattice& lattice, const std::optional<FrameCosts>& costs) const {
  std::vector<Transcript::Alternative> alternatives;
  if (settings_.alternatives == 0) return alternatives;
  for (const Lattice& single :
       BestPaths(lattice, {.graph = settings_.lm_weight}, settings_.alternatives)) {
    const Path path = BestPath(single).value_or(Path());
    Transcript sentence;
    sentence.words = Name(path, settings_.times && costs ? Time(nullptr, path, *costs)
                                                         : std::vector<Transcript::Word>());
    // Without a lexicon, paths that differ only in separators give one text.
    if (std::ranges::count(alternatives, sentence.Text(), &Transcript::Alternative::text) > 0)
      continue;
    alternatives.push_back({sentence.Text(), path.acoustic_cost, path.graph_cost,
                            path.acoustic_cost + settings_.lm_weight * path.graph_cost,
                            sentence.words});
  }
  return alternatives;
}

}  // namespace hearken
