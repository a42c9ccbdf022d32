#pragma once
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "recognizer/decoding/segment-search.h"
#include "recognizer/graphs/phrase-graph.h"

namespace hearken {

// The options of DecoderSettings in two groups, so that --help can list the hotwords early.
void RegisterHotwordOptions(DecoderSettings& settings, Options& options);
void RegisterSearchOptions(DecoderSettings& settings, Options& options);

// What a user asks of the search, before it meets a graph.
struct SearchRequest {
  DecoderSettings settings = ModelDecoderSettings();
  std::optional<PhraseList> hotwords = {};
  std::optional<PhraseList> phrases = {};  // They take the place of the graph's sentences.
  bool skips_unknown = false;              // Words of those two that cannot be said are no error.
  // Either list may come or go later, so an option is no error for having no use with these.
  bool may_change = false;

  // The hotwords and phrases; the weights, beams and thresholds; --nbest.
  void RegisterLists(Options& options);
  void RegisterSearch(Options& options) { RegisterSearchOptions(settings, options); }
  void RegisterAlternatives(Options& options);
  // After parsing: notes which options were given, and reads their files. A copy of the request may
  // then take further options in the same way.
  void Complete(const Options& parsed);

  // Lines of text, or none for no list.
  void SetHotwords(std::string lines);
  void SetPhrases(std::string lines);
  // Keeps the hotwords that are there.
  void AddHotwords(const std::string& lines);

  std::set<std::string, std::less<>> given = {};  // Of the options whose defaults a graph holds.
  std::string phrases_path = {};
};

// A graph with its settings and hotwords. It never changes, so threads share it.
class SearchSetup {
 public:
  // `base` must outlive it. Scores that have no priors are not judged by the speech threshold.
  SearchSetup(const GraphDirectory& base, const SearchRequest& request, bool has_priors = true);
  SearchSetup(const SearchSetup&) = delete;
  SearchSetup& operator=(const SearchSetup&) = delete;

  const GraphDirectory& graph() const { return own_graph_ ? *own_graph_ : base_; }
  const DecoderSettings& settings() const { return settings_; }
  const Hotwords* hotwords() const { return hotwords_.get(); }
  // With `skips_unknown`, what was left out.
  const std::vector<std::string>& skipped() const { return skipped_; }

  // For one thread, or one live stream. The setup must outlive it.
  std::unique_ptr<SegmentSearch> Open() const {
    return std::make_unique<SegmentSearch>(graph(), settings_, hotwords());
  }

 private:
  void TakeWeights(const SearchRequest& request, bool has_priors);

  const GraphDirectory& base_;
  std::unique_ptr<const GraphDirectory> own_graph_;
  DecoderSettings settings_;
  std::unique_ptr<const Hotwords> hotwords_;
  std::vector<std::string> skipped_;
};

}  // namespace hearken
