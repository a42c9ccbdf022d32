#include "api/library-decoder.h"

#include <algorithm>
#include <climits>

#include "io/files.h"
#include "lattice/rescore.h"
#include "recognizer/decoding/greedy.h"
#include "recognizer/decoding/posteriors.h"
#include "recognizer/graphs/graph-build.h"

namespace hearken {

LibraryDecoder::LibraryDecoder(const std::string& name, const OptionList& given, bool may_change) {
  bool is_greedy = false;
  std::string blank;
  std::string language;
  const auto add_own = [&](Options& options) {
    options.Add("frame-shift", &request_.settings.frame_shift, "");
    options.Add("greedy", &is_greedy, "");
    options.Add("blank", &blank, "");
    options.Add("language", &language, "");
  };
  Options options;
  add_own(options);
  options.Add("rescore-lm", &rescore_lm_, "");
  request_.may_change = may_change;
  ParseSearchOptions(given, options, request_);
  if (is_greedy) {
    Options few;
    add_own(few);
    WithContext("with --greedy", [&] {
      for (const std::string& setting : given) few.Set(setting);
    });
  }

  const std::optional<PretrainedGraph> own = PretrainedGraph::Find(name, {language});
  if (own && !options.WasSet("frame-shift")) request_.settings.frame_shift = own->frame_shift;
  if (is_greedy && IsRegularFile(name)) {
    own_tokens_ = TokenList::Read({name, blank, "", language});
    return;
  }
  if (!blank.empty() || (!language.empty() && !(own && own->is_cached)))
    throw UsageError("a graph has its blank and its language; give those options to hearken graph");
  graph_ = std::make_unique<GraphDirectory>(own ? own->directory : name);
  if (!rescore_lm_.empty()) Input::FromPath(rescore_lm_);
  if (!is_greedy) setup_ = std::make_unique<SearchSetup>(*graph_, request_, false);
}

Transcript LibraryDecoder::Search(PosteriorDecoder& decoder, const GraphDirectory& graph,
                                  const Matrix& scores) const {
  std::optional<PosteriorDecoder::Hypotheses> found = decoder.Search(scores);
  if (!found) throw Error("no path through the graph fits the frames; widen --beam");
  if (!rescore_lm_.empty()) {
    LineReader arpa(Input::FromPath(rescore_lm_));
    RescoreLattices(graph.graph(), arpa, {&found->lattice, 1}, RespellFor(graph, rescore_lm_));
  }
  return decoder.Describe(*found);
}

Transcript LibraryDecoder::Decode(const float* scores, size_t frames, size_t tokens,
                                  const OptionList& given) {
  if (!setup_ && !given.empty()) throw UsageError("{} has no use with --greedy", given[0]);
  Transcript transcript;
  if (frames == 0) return transcript;
  if (scores == nullptr) throw UsageError("the pointer to the scores is null");
  if (std::max(frames, tokens) > INT_MAX) throw Error("there are too many frames or tokens");
  Matrix matrix(ConstMatrixView(scores, static_cast<int>(frames), static_cast<int>(tokens)));
  const std::string fault = NormalizePosteriors(this->tokens(), matrix);
  if (!fault.empty()) throw Error("{}", fault);
  if (!setup_) {
    transcript = DecodeGreedily(this->tokens(), matrix, request_.settings.frame_shift);
  } else if (given.empty()) {
    workers_.Use(
        [&](PosteriorDecoder& decoder) { transcript = Search(decoder, setup_->graph(), matrix); },
        setup_->graph(), setup_->settings(), setup_->hotwords());
  } else {
    SearchRequest request = request_;
    Options options;
    ParseSearchOptions(given, options, request);
    const SearchSetup setup(*graph_, request, false);
    RequireUse(options, setup);
    PosteriorDecoder decoder(setup.graph(), setup.settings(), setup.hotwords());
    transcript = Search(decoder, setup.graph(), matrix);
  }
  transcript.duration = static_cast<double>(frames) * request_.settings.frame_shift;
  return transcript;
}

}  // namespace hearken
