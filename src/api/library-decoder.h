#pragma once
#include <memory>
#include <optional>
#include <string>

#include "api/library-model.h"

namespace hearken {

// `hearken decode` as both of the library's interfaces use it. Any number of threads may share it.
class LibraryDecoder {
 public:
  LibraryDecoder(const std::string& name, const OptionList& given, bool may_change);

  // The options come on top of those that it was opened with.
  Transcript Decode(const float* scores, size_t frames, size_t tokens,
                    const OptionList& given = {});

 private:
  const TokenList& tokens() const { return own_tokens_ ? *own_tokens_ : graph_->tokens(); }
  Transcript Search(PosteriorDecoder& decoder, const GraphDirectory& graph,
                    const Matrix& scores) const;

  std::optional<TokenList> own_tokens_;
  std::unique_ptr<const GraphDirectory> graph_;
  std::string rescore_lm_;
  SearchRequest request_{.settings = {}};
  std::unique_ptr<const SearchSetup> setup_;  // Null with --greedy.
  WorkerPool<PosteriorDecoder> workers_;
};

}  // namespace hearken
