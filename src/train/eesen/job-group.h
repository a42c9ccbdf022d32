#pragma once
#include <cstdint>
#include <functional>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "base/options.h"
#include "base/stopwatch.h"

namespace hearken {

struct JobOptions {
  int num_jobs = 1;
  int job_id = 1;
  double job_timeout = 60;
  double job_start_timeout = 600;

  void Register(Options& options);
  void Check() const;
};

// Jobs that run at the same time and share nothing but a directory, which may be on a network
// file system. Job 1 leads, and the others talk only to it.
//
// Each job draws a random name, and keeps rewriting a status file that holds it, a counter and
// the names that it has seen. A status counts only if it holds the reader's own name, which the
// files of an earlier run cannot. A job is dead once its status has stood still for the timeout,
// by the reader's clock. Messages are files that bear the sender's name.
class JobGroup {
 public:
  // Waits for the other jobs, or for the leader if this is not it.
  JobGroup(const JobOptions& options, std::string directory);

  bool leads() const { return options_.job_id == 1; }

  // All the jobs call these in the same order, starting with Gather and never with two
  // Broadcasts in a row. Both throw if a job has failed or died.
  // The leader receives each job's message in turn, its own first.
  void Gather(const std::string& message,
              const std::function<void(int job_id, std::string_view)>& receive);
  // Returns the leader's message; the others' are not used.
  std::string Broadcast(std::string message);

  // Throws if a job has failed or died. Cheap enough for every batch.
  void CheckPeers();

  // Ends a successful run, once the leader has come here too, and removes the directory.
  void Leave();

  // Ends a failed run, so that the others need not wait for the timeout.
  void Abort(std::string_view reason) noexcept;

 private:
  struct Peer {
    int job_id;
    std::string name = "-";
    bool joined = false;
    std::string status = {};
    Stopwatch unchanged = {};
  };

  void Join();
  void Watch(Peer& peer);
  void WriteStatus(std::string_view failure = "");
  void KeepBeating(const std::stop_token& stop);
  std::string Await(const Peer& sender);
  void RemoveFiles(std::string_view prefix) const;
  std::string StatusPath(int job_id) const;
  std::string MessagePath(std::string_view sender, int64_t number) const;

  JobOptions options_;
  std::string directory_;
  std::string name_;
  std::vector<Peer> peers_;
  int64_t messages_ = 0;
  Stopwatch since_check_;

  std::mutex status_mutex_;  // Guards the status file and the next two.
  std::string names_seen_;
  int64_t beats_ = 0;
  std::jthread heart_;  // Last, so that it stops before the rest goes.
};

}  // namespace hearken
