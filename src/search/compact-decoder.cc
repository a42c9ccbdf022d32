#include "search/compact-decoder.h"

#include <algorithm>
#include <cmath>

#include "search/ctc-graph.h"

namespace hearken {
namespace {

// A unit of a path, and the frames over which it repeats.
struct UnitRun {
  int32_t unit;
  WordFrames frames;
};

std::vector<UnitRun> FindUnitRuns(std::span<const int32_t> tokens) {
  std::vector<UnitRun> runs;
  for (int32_t frame = 0; frame < std::ssize(tokens); ++frame) {
    if (tokens[frame] == kBlankToken) continue;
    if (frame == 0 || tokens[frame] != tokens[frame - 1]) {
      runs.push_back({tokens[frame] - UnitToken(0), {frame, frame}});
    }
    ++runs.back().frames.end;
  }
  return runs;
}

}  // namespace

void CompactDecoderOptions::Check() const {
  search.Check();
  if (!std::isfinite(word_penalty)) {
    throw UsageError("--word-penalty is {:g} but must be finite", word_penalty);
  }
  if (!(blank_threshold > 0 && blank_threshold <= 1)) {
    throw UsageError("--blank-threshold is {:g} but must be above 0 and at most 1",
                     blank_threshold);
  }
}

// A run of skipped frames is one step of the search, in which only a blank is possible and costs
// nothing. All paths have the same frames there, so they are put back into the results.
class CompactDecoder::Search {
 public:
  Search(const CompactGraph& graph, const CompactDecoderOptions& options, const Hotwords* hotwords,
         bool only_hotwords)
      : graph_(graph),
        options_(options),
        hotwords_(hotwords),
        ctc_(graph, options.word_penalty, hotwords, options_.unknown, only_hotwords),
        search_(ctc_, options.search),
        skipped_score_(options.blank_threshold < 1 ? std::log(options.blank_threshold)
                                                   : kInfiniteCost),
        only_blank_(ctc_.largest_token(), -kInfiniteCost) {
    options.Check();
    HEARKEN_CHECK(options.unknown.roles.empty() ||
                  std::ssize(options.unknown.roles) == graph.unit_count() + 1);
    only_blank_[0] = 0;
  }

 private:
  friend class CompactDecoder;

  struct Skip {
    int32_t step;
    int32_t frame_count;
    double acoustic_cost;
  };

  void RestoreFrames(Path& path) const {
    if (skips_.empty()) return;
    std::vector<int32_t> tokens;
    int32_t done = 0;
    for (const Skip& skip : skips_) {
      tokens.insert(tokens.end(), path.tokens.begin() + done, path.tokens.begin() + skip.step);
      tokens.insert(tokens.end(), skip.frame_count, kBlankToken);
      path.acoustic_cost += skip.acoustic_cost;
      done = skip.step + 1;
    }
    tokens.insert(tokens.end(), path.tokens.begin() + done, path.tokens.end());
    path.tokens = std::move(tokens);
  }

  // Each arc is one step.
  void RestoreFrames(Lattice& lattice) const {
    if (skips_.empty()) return;
    std::vector<LatticeWeight> weights(step_count_);
    std::vector<int32_t> blanks;
    for (const Skip& skip : skips_) {
      blanks.assign(skip.frame_count, kBlankToken);
      weights[skip.step] = lattice.MakeWeight(0, skip.acoustic_cost, blanks);
    }
    std::vector<int32_t> steps(lattice.state_count());
    for (LatticeArc& arc : lattice.arcs) {
      const int32_t step = steps[arc.source];
      steps[arc.target] = step + 1;
      if (weights[step].token_count > 0) arc.weight = weights[step];
    }
  }

  // Calls visit(units) for each way to spell the word; an unknown one goes by the runs ahead.
  template <typename Visit>
  void ForEachSpelling(int32_t word, std::span<const UnitRun> ahead, Visit visit) const {
    if (word == ctc_.unknown_word()) {
      std::vector<int32_t> units;
      for (const UnitRun& run : ahead) {
        const UnknownWords::Role& role = options_.unknown.roles.at(run.unit);
        if (!(units.empty() ? role.begins : role.continues)) break;
        units.push_back(run.unit);
      }
      if (!units.empty()) visit(units);
      return;
    }
    if (word >= graph_.word_limit()) {
      HEARKEN_CHECK(hotwords_ != nullptr && word < hotwords_->word_limit());
      return visit(hotwords_->NewSpelling(word));
    }
    for (const compact::Spelling& spelling : graph_.Spellings(word)) visit(graph_.Units(spelling));
  }

  const CompactGraph& graph_;
  const CompactDecoderOptions options_;
  const Hotwords* const hotwords_;
  CtcGraph ctc_;
  BeamSearch<CtcGraph> search_;
  const float skipped_score_;
  std::vector<float> only_blank_;
  int32_t step_count_ = 0;
  std::vector<Skip> skips_;
};

CompactDecoder::CompactDecoder(const CompactGraph& graph, const CompactDecoderOptions& options,
                               const Hotwords* hotwords)
    : CompactDecoder(std::make_unique<Search>(graph, options, hotwords, false)) {}
CompactDecoder::CompactDecoder(std::unique_ptr<Search> search) : search_(std::move(search)) {}
CompactDecoder::CompactDecoder(CompactDecoder&&) noexcept = default;
CompactDecoder::~CompactDecoder() = default;

void CompactDecoder::Begin() {
  search_->search_.Begin();
  search_->step_count_ = 0;
  search_->skips_.clear();
}

void CompactDecoder::Step(std::span<const float> scores) {
  Search& s = *search_;
  if (scores.size() >= s.only_blank_.size() && scores[0] > s.skipped_score_) {
    const bool goes_on = !s.skips_.empty() && s.skips_.back().step == s.step_count_ - 1;
    if (!goes_on) s.skips_.push_back({s.step_count_, 0, 0});
    ++s.skips_.back().frame_count;
    s.skips_.back().acoustic_cost -= scores[0];
    if (goes_on) return;
    scores = s.only_blank_;
  }
  s.search_.Step(scores);
  ++s.step_count_;
}

SearchEnd CompactDecoder::End() { return search_->search_.End(); }
SearchEnd CompactDecoder::Pause() { return search_->search_.Pause(); }

SearchEnd CompactDecoder::Decode(ConstMatrixView scores) {
  Begin();
  for (int frame = 0; frame < scores.rows(); ++frame) Step(scores.Row(frame));
  return End();
}

Path CompactDecoder::BestPath() const {
  Path path = search_->search_.BestPath();
  search_->RestoreFrames(path);
  return path;
}

Lattice CompactDecoder::StateLattice() {
  HEARKEN_CHECK(search_->options_.search.keep_lattice);
  Lattice lattice = search_->search_.StateLattice();
  search_->RestoreFrames(lattice);
  return lattice;
}

WordBoundaries CompactDecoder::Boundaries() const {
  const int32_t separator = search_->graph_.separator_unit();
  WordBoundaries boundaries{{}, separator != 0 ? UnitToken(separator) : 0};
  for (const CtcGraph::State state : search_->search_.LatticeStates()) {
    boundaries.between_words.push_back(search_->ctc_.IsBetweenWords(state));
  }
  return boundaries;
}

Determinized CompactDecoder::WordLattice(int64_t max_mem) {
  const SearchOptions& options = search_->options_.search;
  return Determinize(
      StateLattice(),
      {.acoustic_scale = options.acoustic_scale, .beam = options.lattice_beam, .max_mem = max_mem});
}

int32_t CompactDecoder::unknown_word() const { return search_->ctc_.unknown_word(); }

std::string_view CompactDecoder::Word(int32_t word) const {
  if (word == unknown_word()) return kUnknownWord;
  return search_->hotwords_ != nullptr ? search_->hotwords_->Word(word)
                                       : search_->graph_.Word(word);
}

std::vector<WordFrames> CompactDecoder::FindWordFrames(const Path& path) const {
  const std::vector<UnitRun> runs = FindUnitRuns(path.tokens);
  // The ways to lay each word over the runs. With one spelling for each word, there is one.
  struct Place {
    size_t begin;
    size_t end;
    size_t previous;
  };
  std::vector<Place> places{{0, 0, 0}};
  size_t first = 0;  // Of the last word's places.
  for (const int32_t word : path.words) {
    const size_t limit = places.size();
    const auto place_at = [&](size_t begin, size_t previous) {
      search_->ForEachSpelling(
          word, std::span(runs).subspan(begin), [&](std::span<const int32_t> units) {
            const size_t end = begin + units.size();
            const auto same_end = [&](const Place& place) { return place.end == end; };
            if (end <= runs.size() &&
                std::none_of(places.begin() + limit, places.end(), same_end) &&
                std::ranges::equal(units, std::span(runs).subspan(begin, units.size()), {}, {},
                                   &UnitRun::unit)) {
              places.push_back({begin, end, previous});
            }
          });
    };
    for (size_t previous = first; previous < limit; ++previous) {
      for (size_t begin = places[previous].end; begin < runs.size(); ++begin) {
        place_at(begin, previous);
        if (runs[begin].unit != search_->graph_.separator_unit()) break;
      }
    }
    if (places.size() == limit) {
      throw Error("the tokens of the path do not spell '{}'; use the graph that gave it",
                  Word(word));
    }
    first = limit;
  }
  const Place* place =
      &*std::ranges::max_element(std::span(places).subspan(first), {}, &Place::end);
  std::vector<WordFrames> frames(path.words.size());
  for (auto word = frames.rbegin(); word != frames.rend(); ++word) {
    *word = {runs[place->begin].frames.begin, runs[place->end - 1].frames.end};
    place = &places[place->previous];
  }
  return frames;
}

std::optional<Path> ForceWords(const CompactGraph& graph, const CompactDecoderOptions& options,
                               std::span<const int32_t> words, ConstMatrixView scores) {
  HotPhrase phrase;
  for (const int32_t word : words) {
    if (word <= 0 || word >= graph.word_limit() || !graph.HasArcs(word)) return std::nullopt;
    phrase.words.emplace_back(graph.Word(word));
  }
  const Hotwords hotwords(graph, {&phrase, 1}, {});
  CompactDecoderOptions forced = options;
  forced.search.keep_lattice = false;
  forced.search.max_active = std::numeric_limits<int>::max();
  forced.blank_threshold = 1;
  // The words may fit badly, and few paths are alive, so even the first beam is wide.
  for (const float beam : {std::max(4 * options.search.beam, 100.0F), 1e3F, kInfiniteCost}) {
    forced.search.beam = std::max(beam, forced.search.beam);
    CompactDecoder decoder(
        std::make_unique<CompactDecoder::Search>(graph, forced, &hotwords, true));
    if (decoder.Decode(scores) == SearchEnd::kComplete) return decoder.BestPath();
  }
  return std::nullopt;
}

}  // namespace hearken
