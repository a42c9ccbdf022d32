#pragma once
#include <functional>
#include <thread>
#include <vector>

#include "live/live-stream.h"
#include "server/work-queue.h"

namespace hearken {

// The threads that recognise. Streams, uploads and the building of graphs each have their own, so
// that a long job of one kind holds up no other. Jobs must not throw.
class ServerThreads {
 public:
  // `count` is that of each kind. The model must outlive them.
  ServerThreads(const SharedModel& model, int count);
  ~ServerThreads() { Join(); }

  // Works through the stream's queue, in batches with others, and then calls `done`.
  void CatchUp(LiveStream& stream, std::function<void()> done) {
    streams_.Push({&stream, std::move(done)});
  }
  // At a lower priority than streams.
  void RunUpload(std::function<void(EncoderWorker&)> job) { uploads_.Push(std::move(job)); }
  void RunSetup(std::function<void()> job) { setups_.Push(std::move(job)); }

  // Finishes the jobs in hand.
  void Join();

 private:
  struct Turn {
    LiveStream* stream;
    std::function<void()> done;
  };

  void ServeStreams(EncoderWorker& worker);
  void ServeUploads(const SharedModel& model);
  void ServeSetups();

  WorkQueue<Turn> streams_;
  WorkQueue<std::function<void(EncoderWorker&)>> uploads_;
  WorkQueue<std::function<void()>> setups_;
  std::vector<std::thread> threads_;
};

}  // namespace hearken
