#pragma once
#include <functional>
#include <optional>
#include <string>

#include "base/options.h"
#include "graph/graph-directory.h"
#include "recognizer/decoding/frame-costs.h"
#include "recognizer/transcript.h"
#include "search/compact-decoder.h"

namespace hearken {

// Beams, the penalty and boosts are in natural logarithms of the acoustic model's probabilities.
struct DecoderSettings {
  float lm_weight = GraphSettings().lm_weight;
  float word_penalty = GraphSettings().word_penalty;
  float beam = 10;
  int max_active = 1000;
  float lattice_beam = 6;
  float blank_threshold = 0.999F;
  std::string hotwords;  // A path, or empty.
  float hotword_boost = 4;
  bool boosts_by_length = false;  // A short hotword gets only part of that boost.
  bool unknown_words = false;
  float unknown_penalty = GraphSettings().unknown_penalty;
  std::string unknown_name = {};  // If not empty, it stands for each such word.
  Calibration calibration;

  // What is wanted beyond the best words. These are not among the registered options.
  bool keep_lattice = false;
  bool times = false;  // And confidences.
  int alternatives = 0;
  double frame_shift = 0.02;  // Seconds.

  void RegisterSearch(Options& options);  // All but those of lattices and hotwords.

  // Takes from the graph the weights that the parsed `options` left unset. Throws UsageError for an
  // option that then has no use.
  // Its threshold of speech suits only scores that have the model's priors.
  void TakeWeights(const GraphDirectory& graph, const Options& options, bool has_priors = true);

  void TakeWeights(const GraphDirectory& graph,
                   const std::function<bool(std::string_view)>& was_set, bool has_priors);
  void Check() const;  // Throws UsageError.

  bool needs_lattice() const { return keep_lattice || times || alternatives > 0; }
  CompactDecoderOptions ForSearch() const;
};

// From normalised scores to words. Each thread needs its own. The graph and the hotwords, which may
// be null, must outlive it.
class PosteriorDecoder {
 public:
  PosteriorDecoder(const GraphDirectory& graph, const DecoderSettings& settings,
                   const Hotwords* hotwords);

  // Between the two halves of decoding, the lattice may be rescored.
  struct Hypotheses {
    Path path;  // Only if there is no lattice.
    Lattice lattice;
    bool partial = false;
    std::optional<FrameCosts> costs;  // Only for confidences or rejection.
  };

  // Nothing if no path fits the frames.
  std::optional<Hypotheses> Search(ConstMatrixView scores);
  // With `goes_on`, more frames will follow, so a sentence need not be whole.
  Transcript Describe(const Hypotheses& hypotheses, bool goes_on = false) const;

  // The best words, with times, for scores that will go on. It searches only the frames that are
  // new since the last call, if the others are the same. The settings must need no lattice.
  Transcript SearchSoFar(ConstMatrixView scores);

  // The names of the words in lattices.
  SymbolTable ListWords() const;

 private:
  std::vector<Transcript::Word> Name(const Path& path, std::vector<Transcript::Word> spans) const;
  // The lattice may be null.
  std::vector<Transcript::Word> Time(const Lattice* scaled, const Path& path,
                                     const FrameCosts& costs) const;
  std::vector<Transcript::Alternative> ListAlternatives(
      const Lattice& lattice, const std::optional<FrameCosts>& costs) const;

  const GraphDirectory& graph_;
  DecoderSettings settings_;
  bool rejects_;
  CompactDecoder decoder_;
  Matrix searched_;  // By SearchSoFar, with their costs.
  FrameCosts searched_costs_{0};
};

}  // namespace hearken
