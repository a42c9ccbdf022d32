#include "recognizer/decoding/search-setup.h"

#include <utility>

#include "base/strings.h"
#include "corpus/layouts.h"
#include "recognizer/graphs/hotword-list.h"

namespace hearken {
namespace {

std::optional<PhraseList> ReadList(const std::string& path) {
  if (path.empty()) return std::nullopt;
  return PhraseList{path, ReadTypedText(Input::FromPath(path))};
}

std::optional<PhraseList> MakeList(std::string name, std::string lines) {
  if (Trim(lines).empty()) return std::nullopt;
  return PhraseList{std::move(name), std::move(lines)};
}

}  // namespace

void RegisterHotwordOptions(DecoderSettings& settings, Options& options) {
  options.Add("hotwords", &settings.hotwords,
              "A file of words or phrases to favour, such as names, one on each line. They need "
              "not be in the lexicon. A line may end in its own boost, as in Eesen:8.");
  options.Add("hotword-boost", &settings.hotword_boost,
              "The log-probability added for a hotword that has no boost of its own. With no "
              "language model, the default is 12 for word pieces and 7 for letters, and less for a "
              "hotword of under six letters.");
}

void RegisterSearchOptions(DecoderSettings& settings, Options& options) {
  settings.RegisterSearch(options);
  options.Add("lattice-beam", &settings.lattice_beam,
              "Keep the alternatives whose log-probability is at most this far below the best, for "
              "lattices, n-best lists and confidences.");
}

void SearchRequest::RegisterLists(Options& options) {
  RegisterHotwordOptions(settings, options);
  options.Add("phrases", &phrases_path,
              "A file of the only phrases that may be said, such as voice commands, one on each "
              "line. They take the place of the language model.");
}

void SearchRequest::RegisterAlternatives(Options& options) {
  options.Add("nbest", &settings.alternatives,
              "Also list up to this many of the likeliest sentences, as alternatives in the JSON.");
}

void SearchRequest::Complete(const Options& parsed) {
  for (const char* name : {"lm-weight", "word-penalty", "hotword-boost", "unknown-words",
                           "unknown-penalty", "speech-threshold", "reject-threshold"}) {
    if (parsed.WasSet(name)) given.insert(name);
  }
  if (!may_change && given.contains("hotword-boost") && settings.hotwords.empty() && !hotwords)
    throw UsageError("--hotword-boost has no use without --hotwords");
  settings.Check();
  if (parsed.WasSet("hotwords")) hotwords = ReadList(settings.hotwords);
  if (parsed.WasSet("phrases")) phrases = ReadList(phrases_path);
}

void SearchRequest::SetHotwords(std::string lines) {
  hotwords = MakeList("hotwords", std::move(lines));
}

void SearchRequest::AddHotwords(const std::string& lines) {
  SetHotwords(hotwords ? hotwords->text + '\n' + lines : lines);
}

void SearchRequest::SetPhrases(std::string lines) {
  phrases = MakeList("phrases", std::move(lines));
}

SearchSetup::SearchSetup(const GraphDirectory& base, const SearchRequest& request, bool has_priors)
    : base_(base), settings_(request.settings) {
  if (const std::optional<PhraseList>& list = request.phrases) {
    own_graph_ = std::make_unique<GraphDirectory>(BuildPhraseGraph(base, *list, skipped_));
    if (!skipped_.empty() && !request.skips_unknown) throw NoPronunciation(*list, skipped_);
  }
  settings_.hotwords = request.hotwords ? request.hotwords->name : "";
  TakeWeights(request, has_priors);
  if (const std::optional<PhraseList>& list = request.hotwords) {
    // A list that outlives a change of phrases need not suit them.
    const bool may_skip =
        request.skips_unknown || (request.may_change && graph().IsClosed() && own_graph_);
    LineReader reader(Input::FromBytes(list->text, list->name));
    hotwords_ = std::make_unique<Hotwords>(
        ReadHotwords(graph(), settings_, reader, may_skip ? &skipped_ : nullptr));
  }
  Open();  // It refuses what the graph cannot do.
}

void SearchSetup::TakeWeights(const SearchRequest& request, bool has_priors) {
  const auto was_set = [&](std::string_view name) {
    const bool is_for_later = name == "reject-threshold"
                                  ? !graph().IsClosed()
                                  : name.starts_with("unknown-") && own_graph_;
    return request.given.contains(name) && !(request.may_change && is_for_later);
  };
  settings_.TakeWeights(graph(), was_set, has_priors);
  settings_.Check();
}

}  // namespace hearken
