#include "base/tally.h"

#include "base/counted.h"
#include "base/error.h"
#include "base/log.h"

namespace hearken {

void Tally::Skip(std::string_view key, std::string_view reason) {
  ++skipped_;
  LogWarning("skipping {} {}: {}", noun_, key, reason);
}

void Tally::RequireSome() const {
  if (done_ > 0) return;
  if (skipped_ == 0) throw Error("the input holds no {}s; check the step that made it", noun_);
  throw Error("no {} could be used ({} skipped); the warnings above say why", noun_, skipped_);
}

void Tally::Report() const { LogInfo("done {}, skipped {}", Counted(done_, noun_), skipped_); }

}  // namespace hearken
