#include "recognizer/decoding/posterior-batches.h"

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

    std::vector<std::string> faults(batch.size());
    pool_.ParallelFor(static_cast<int>(batch.size()), [&](int i, int) {
      try {
        batch[i].Load();
        faults[i] = NormalizePosteriors(tokens_, batch[i].scores);
        if (!faults[i].empty()) faults[i] = batch[i].where + ": " + faults[i];
      } catch (const Error& error) {
        faults[i] = error.what();
      }
    });
    for (size_t i = 0; i < batch.size(); ++i) {
      faults[i].empty() ? CheckBlank(usable.emplace_back(std::move(batch[i])))
                        : Skip(batch[i].key, faults[i]);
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

void PosteriorBatches::Skip(const std::string& key, const std::string& reason) {
  tally_.Skip(key, reason);
  if (first_failure_.empty()) first_failure_ = reason;
}

void PosteriorBatches::RequireSome() const {
  if (tally_.done() == 0 && tally_.skipped() > 0)
    throw Error("no utterance could be used ({} skipped): {}", tally_.skipped(), first_failure_);
  tally_.RequireSome();
}

void PosteriorBatches::RequireAll() const {
  if (tally_.skipped() == 0) return;
  throw Error(
      "{} of the utterances could not be read or decoded; the warnings above name them, and the "
      "rest are done",
      tally_.skipped());
}

}  // namespace hearken
