#include "search/decode-table.h"

#include <cmath>

#include "base/log.h"
#include "base/tally.h"
#include "graph/fst/fst-graph.h"
#include "lattice/lattice-io.h"
#include "lattice/word-lattice.h"
#include "search/beam-search.h"
#include "search/compact-decoder.h"
#include "search/score-checks.h"

namespace hearken {
namespace {

// Why the scores cannot be searched; empty if they can.
std::string FindFault(const Matrix& scores) {
  if (scores.empty()) return "it has no frames";
  for (int frame = 0; frame < scores.rows(); ++frame) {
    int faults = 0;
    for (const float score : scores.Row(frame)) faults += score < kInfiniteCost ? 0 : 1;
    if (faults > 0) {
      return fmt::format("frame {} has a NaN or +inf score; check the model and its input", frame);
    }
  }
  return "";
}

// What CompactDecoder is to a CompactGraph.
class FstDecoder : public BeamSearch<const FstGraph> {
 public:
  FstDecoder(const FstGraph& graph, const SearchOptions& options)
      : BeamSearch(graph, options), graph_(graph) {}

  WordBoundaries Boundaries() {
    if (!finder_) finder_.emplace(graph_);
    return finder_->Find(LatticeStates());
  }

 private:
  const FstGraph& graph_;
  std::optional<BoundaryFinder<const FstGraph>> finder_;
};

template <typename Decoder>
class TableDecoder {
 public:
  TableDecoder(const DecodeOptions& options, Decoder& search, const PathOutputs& paths,
               const std::string& lattices)
      : options_(options), search_(search), paths_(paths), lattices_(lattices) {}

  void Decode(const std::string& key, const Matrix& scores) {
    std::string fault = FindFault(scores);
    if (fault.empty() && tally_.done() == 0 && LooksLikeProbabilities(scores)) {
      LogWarning(
          "utterance {}: its scores look like probabilities, not their logarithms; give "
          "net-output-extract --apply-log=true",
          key);
    }
    if (fault.empty()) fault = Search(key, scores);
    if (!fault.empty()) return tally_.Skip(key, fault);

    Path path = search_.BestPath();
    path.acoustic_cost *= options_.search.acoustic_scale;
    paths_.Write(key, path);
    if (lattices_.is_open()) {
      Lattice lattice = search_.StateLattice();
      const bool compact = options_.determinize_lattice;
      if (compact && options_.word_determinize) lattice = ToWordLattice(key, lattice);
      lattices_.Write(key, {lattice, compact ? LatticeForm::kCompact : LatticeForm::kExpanded});
    }
    tally_.Done();
  }

  void Finish() { tally_.Finish(lattices_, paths_); }

 private:
  // Returns why there is no result; empty if there is one.
  std::string Search(const std::string& key, const Matrix& scores) {
    search_.Begin();
    for (int frame = 0; frame < scores.rows(); ++frame) search_.Step(scores.Row(frame));
    const SearchEnd end = search_.End();
    if (end == SearchEnd::kNoPath) {
      return "no path through the graph fits its frames; widen --beam, or check the graph";
    }
    if (end == SearchEnd::kPartial) {
      if (!options_.allow_partial) {
        return "no path reached a final state; widen --beam, or give --allow-partial=true";
      }
      LogWarning("utterance {}: no path reached a final state, so the result is partial", key);
    }
    return "";
  }

  Lattice ToWordLattice(const std::string& key, const Lattice& state_lattice) {
    const DeterminizeOptions settings{options_.search.acoustic_scale, options_.search.lattice_beam,
                                      options_.delta, options_.max_mem};
    std::optional<Determinized> result;
    if (options_.align_words) {
      result = DeterminizeAndAlign(state_lattice, settings, search_.Boundaries());
      if (!result) {
        LogWarning(
            "utterance {}: its words cannot be aligned within --max-mem={}, so their times "
            "will be rough",
            key, options_.max_mem);
      }
    }
    const bool aligned = result.has_value();
    if (!result) result = Determinize(state_lattice, settings);
    if (result->narrowed) {
      LogWarning(
          "utterance {}: the lattice beam was narrowed from {:g} to {:.3g} to fit --max-mem={}",
          key, settings.beam, result->beam, options_.max_mem);
    }
    return options_.minimize ? Minimize(result->lattice, settings, !aligned)
                             : std::move(result->lattice);
  }

  const DecodeOptions& options_;
  Decoder& search_;
  PathWriter paths_;
  TableWriter<FormedLattice> lattices_;
  Tally tally_;
};

}  // namespace

DecodeOptions DecodeOptions::ForLattices() {
  return {.search = SearchOptions::ForLattices(), .allow_partial = false};
}

void DecodeOptions::Register(Options& options) {
  search.Register(options);
  options.Add("allow-partial", &allow_partial,
              "If no path reaches a final state, write the best partial path rather than skip the "
              "utterance.");
  if (!search.keep_lattice) return;
  options.Add("determinize-lattice", &determinize_lattice,
              "Keep one path for each word sequence; false writes non-compact, frame-level arcs.");
  options.Add(
      "word-determinize", &word_determinize,
      "Determinize at the word level; false writes the frame-level arcs in the compact form.");
  options.Add("align-words", &align_words,
              "When determinizing, give each word's arc just that word's frames, as a CTM needs.");
  options.Add("minimize", &minimize, "Also minimize the determinized lattice.");
  options.Add("delta", &delta, "Costs this close count as equal when states are merged.");
  options.Add("max-mem", &max_mem,
              "The most bytes for determinizing a lattice, past which the lattice beam narrows; 0 "
              "for no limit.");
}

void DecodeOptions::Check() const {
  search.Check();
  if (!(delta > 0 && std::isfinite(delta))) {
    throw UsageError("--delta is {:g} but must be finite and above 0", delta);
  }
  if (minimize && !(determinize_lattice && word_determinize)) {
    throw UsageError("--minimize needs --determinize-lattice and --word-determinize to be true");
  }
}

void DecodeTable(const DecodeOptions& options, const std::string& graph, const std::string& scores,
                 const PathOutputs& paths, const std::string& lattices) {
  options.Check();
  if (IsTableSpecifier(graph)) {
    throw UsageError("the graph must be one file such as TLG.fst, not the table {}", graph);
  }
  if (!IsTableSpecifier(scores)) {
    throw UsageError(
        "expected a table of scores such as ark:- after the graph, but found {}; "
        "the decoders take no model argument",
        scores);
  }
  TableReader<Matrix> reader(scores);
  const auto decode_all = [&](auto search) {
    TableDecoder decoder(options, search, paths, lattices);
    for (auto& entry : reader) {
      WithContext(reader.Where(), [&] { decoder.Decode(entry.key, entry.value); });
    }
    decoder.Finish();
  };
  FileImage image(graph);
  if (image.bytes().starts_with(compact::kMagic)) {
    const CompactGraph compact(std::move(image));
    decode_all(CompactDecoder(compact, {.search = options.search}));
  } else {
    const FstGraph fst(std::move(image));
    decode_all(FstDecoder(fst, options.search));
  }
}

}  // namespace hearken
