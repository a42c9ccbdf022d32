#include "server/server-threads.h"

#include <sys/resource.h>
#include <unistd.h>

#include "base/quiet-scope.h"

namespace hearken {
namespace {

// On Linux each thread has its own.
void LowerPriority() {
  constexpr int kNiceness = 10;
  setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, gettid()) + kNiceness);
}

}  // namespace

ServerThreads::ServerThreads(const SharedModel& model, int count) {
  for (int i = 0; i < count; ++i) {
    threads_.emplace_back([this, &model] {
      EncoderWorker worker(model, 1);
      ServeStreams(worker);
    });
    threads_.emplace_back([this, &model] { ServeUploads(model); });
    threads_.emplace_back([this] { ServeSetups(); });
  }
}

void ServerThreads::Join() {
  streams_.Close();
  uploads_.Close();
  setups_.Close();
  for (std::thread& thread : threads_) thread.join();
  threads_.clear();
}

void ServerThreads::ServeStreams(EncoderWorker& worker) {
  constexpr size_t kLargestBatch = 32;
  for (std::vector<Turn> turns; !(turns = streams_.Pop(kLargestBatch)).empty(); turns.clear()) {
    std::vector<LiveStream*> batch;
    batch.reserve(turns.size());
    for (const Turn& turn : turns) batch.push_back(turn.stream);
    LiveStream::Advance(batch, worker);
    // A client that sends much at once waits its turn again.
    for (Turn& turn : turns) turn.stream->has_work() ? streams_.Push(std::move(turn)) : turn.done();
  }
}

// Clients' text and files stay out of the log.
void ServerThreads::ServeUploads(const SharedModel& model) {
  const QuietScope quiet;
  LowerPriority();
  while (true) {
    const auto jobs = uploads_.Pop(1);
    if (jobs.empty()) return;
    // Its memory lasts no longer than the job, and one that fails leaves nothing for the next.
    EncoderWorker worker(model, 1);
    jobs[0](worker);
  }
}

void ServerThreads::ServeSetups() {
  const QuietScope quiet;
  LowerPriority();
  while (true) {
    const auto jobs = setups_.Pop(1);
    if (jobs.empty()) return;
    jobs[0]();
  }
}

}  // namespace hearken
