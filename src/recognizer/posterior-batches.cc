#include "recognizer/posterior-batches.h"

#include <algorithm>

#include "base/log.h"

namespace hearken {

PosteriorBatches::PosteriorBatches(const std::vector<std::string>& names, const TokenList& tokens,
                                   ThreadPool& pool)
    : reader_(names), tokens_(tokens), pool_(pool) {}

std::vector<Posteriors> PosteriorBatches::Next() {
  // Enough for the threads to finish at about the same time. One thread keeps one in its cache.
  const size_t wanted = pool_.size() == 1 ? 1 : 8 * pool_.size();
  std::vector<Posteriors> usable;
  while (usable.empty()) {
    std::vector<Posteriors> batch;
    while (batch.size() < wanted) {
      std::optional<Posteriors> next = reader_.Next();
      if (!next) break;
      batch.push_back(std::move(*next));
    }
    if (batch.empty()) break;

    struct Fault {
      std::string reason;
      bool unreadable = false;
    };
    std::vector<Fault> faults(batch.size());
    pool_.ParallelFor(static_cast<int>(batch.size()), [&](int i, int) {
      try {
        batch[i].Load();
      } catch (const Error& error) {
        faults[i] = {error.what(), true};
        return;
      }
      faults[i].reason = WithContext(batch[i].where,
                                     [&] { return NormalizePosteriors(tokens_, batch[i].scores); });
    });
    for (size_t i = 0; i < batch.size(); ++i) {
      if (faults[i].reason.empty()) {
        CheckBlank(usable.emplace_back(std::move(batch[i])));
      } else {
        unreadable_ += faults[i].unreadable ? 1 : 0;
        tally_.Skip(batch[i].key, faults[i].reason);
      }
    }
  }
  return usable;
}

void PosteriorBatches::CheckBlank(const Posteriors& utterance) {
  if (std::exchange(blank_checked_, true)) return;
  if (const std::optional<int32_t> unit = FindLikelierBlank(tokens_, utterance.scores)) {
    LogWarning(
        "{}: no frame favours the blank in column {}, and many favour column {} ({}); if that "
        "is the model's blank, give --blank={} with the token file",
        utterance.where, tokens_.blank(), tokens_.Column(*unit), tokens_.UnitName(*unit),
        tokens_.Column(*unit));
  }
}

void PosteriorBatches::RequireAllFilesRead() const {
  if (unreadable_ == 0) return;
  throw Error(
      "{} of the files could not be read; the warnings above name them, and the rest are "
      "done",
      unreadable_);
}

}  // namespace hearken
