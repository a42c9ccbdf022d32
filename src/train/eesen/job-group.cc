#include "train/eesen/job-group.h"

#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <random>

#include "base/duration.h"
#include "base/log.h"
#include "base/strings.h"
#include "io/files.h"
#include "io/input.h"
#include "io/output.h"

namespace hearken {
namespace {

using Seconds = std::chrono::duration<double>;

// A status is the line "<this> <name> <counter> <names seen>...", then any cause of failure.
constexpr std::string_view kStatusMark = "hearken-job-1";
constexpr std::string_view kMessagePrefix = "message.";

// Never the seeded generator: a rerun with the same options must get another name.
std::string RandomName() {
  std::random_device entropy;
  return fmt::format("{:08x}{:08x}", entropy(), entropy());
}

// Quick at first, and then gentle on the file server.
void Pause(const Stopwatch& waiting) {
  std::this_thread::sleep_for(Seconds(std::clamp(waiting.Elapsed() / 10, 0.002, 0.25)));
}

// Empty if it cannot be read, as happens on NFS while another host replaces it.
std::string ReadStatus(const std::string& path) {
  try {
    return ReadOwnFile(path);
  } catch (const Error&) {
    return "";
  }
}

std::vector<std::string_view> StatusFields(std::string_view status) {
  const std::vector<std::string_view> fields = SplitWords(status.substr(0, status.find('\n')));
  if (fields.size() < 4 || fields[0] != kStatusMark) return {};
  return {fields.begin() + 1, fields.end()};
}

double BeatInterval(const JobOptions& options) { return std::min(1.0, options.job_timeout / 20); }

}  // namespace

void JobOptions::Register(Options& options) {
  options.Add("num-jobs", &num_jobs,
              "The number of jobs that train at the same time, each on its own data. They average "
              "their weights through files beside the model.");
  options.Add("job-id", &job_id, "This job's number, from 1. Job 1 writes the model.");
  options.Add("job-timeout", &job_timeout,
              "Seconds without a heartbeat after which another job counts as dead. A job that is "
              "alive but keeps this one waiting for so long gets only a warning.");
  options.Add("job-start-timeout", &job_start_timeout,
              "Seconds to wait for the other jobs to start.");
}

void JobOptions::Check() const {
  constexpr int kMostJobs = 4096;
  if (job_id < 1 || job_id > num_jobs || num_jobs > kMostJobs) {
    throw UsageError("--job-id must be from 1 to --num-jobs, and that at most {}", kMostJobs);
  }
  if (job_timeout <= 0 || job_start_timeout <= 0) {
    throw UsageError("--job-timeout and --job-start-timeout must be above 0");
  }
}

JobGroup::JobGroup(const JobOptions& options, std::string directory)
    : options_(options), directory_(std::move(directory)), name_(RandomName()) {
  for (int job_id = 1; job_id <= options.num_jobs; ++job_id) {
    if (leads() != (job_id == 1)) peers_.push_back({job_id});
  }
  MakeDirectories(directory_);
  if (leads()) RemoveFiles(kMessagePrefix);
  heart_ = std::jthread([this](const std::stop_token& stop) { KeepBeating(stop); });
  try {
    Join();
  } catch (const Error& error) {
    Abort(error.what());
    throw;
  }
}

// Failures are not looked for yet: a job that is about to start could not learn of them.
void JobGroup::Join() {
  for (const Stopwatch waiting;; Pause(waiting)) {
    std::string names;
    for (Peer& peer : peers_) {
      const std::string status = peer.joined ? "" : ReadStatus(StatusPath(peer.job_id));
      if (const std::vector<std::string_view> fields = StatusFields(status); !fields.empty()) {
        peer.name = fields[0];
        peer.joined = std::ranges::count(fields, name_) > 0;
        peer.unchanged.Lap();
      }
      names += ' ' + peer.name;
    }
    if (names != names_seen_) {
      const std::lock_guard lock(status_mutex_);
      names_seen_ = names;
      WriteStatus();
    }
    const auto missing = std::ranges::find(peers_, false, &Peer::joined);
    if (missing == peers_.end()) return;
    if (waiting.Elapsed() > options_.job_start_timeout) {
      throw Error(
          "job {} did not answer in {} within {} s; run all {} jobs at the same time, each with "
          "its own --job-id and the same model paths, or raise --job-start-timeout",
          missing->job_id, directory_, options_.job_start_timeout, options_.num_jobs);
    }
  }
}

void JobGroup::WriteStatus(std::string_view failure) {
  WriteFile(StatusPath(options_.job_id),
            fmt::format("{} {} {}{}\n{}", kStatusMark, name_, ++beats_, names_seen_, failure));
}

void JobGroup::KeepBeating(const std::stop_token& stop) {
  std::condition_variable_any timer;
  std::unique_lock lock(status_mutex_);
  bool warned = false;
  while (!timer.wait_for(lock, stop, Seconds(BeatInterval(options_)),
                         [&] { return stop.stop_requested(); })) {
    try {
      WriteStatus();
    } catch (const Error& error) {
      if (!std::exchange(warned, true)) LogWarning("this job may seem dead: {}", error.what());
    }
  }
}

void JobGroup::Watch(Peer& peer) {
  const std::string status = ReadStatus(StatusPath(peer.job_id));
  const std::vector<std::string_view> fields = StatusFields(status);
  if (!fields.empty() && fields[0] == peer.name && status != peer.status) {
    const std::string failure = status.substr(status.find('\n') + 1);
    if (!failure.empty()) throw Error("job {} failed: {}", peer.job_id, failure);
    peer.status = status;
    peer.unchanged.Lap();
  }
  if (peer.unchanged.Elapsed() > options_.job_timeout) {
    throw Error(
        "job {} has given no sign of life for {} s, so it was probably killed; see its log, and "
        "run all the jobs again (on a slow file system, raise --job-timeout)",
        peer.job_id, options_.job_timeout);
  }
}

void JobGroup::CheckPeers() {
  if (since_check_.Elapsed() < BeatInterval(options_)) return;
  since_check_.Lap();
  for (Peer& peer : peers_) Watch(peer);
}

std::string JobGroup::Await(const Peer& sender) {
  const std::string path = MessagePath(sender.name, messages_);
  for (WaitReminder waiting(options_.job_timeout); !FileExists(path); Pause(waiting)) {
    CheckPeers();
    // A job that has been silent for long is about to be called dead instead.
    if (sender.unchanged.Elapsed() < options_.job_timeout / 2 && waiting.IsDue()) {
      LogWarning("waiting {} so far for job {}, which is alive but {}; see its log",
                 FormatDuration(waiting.Elapsed()), sender.job_id,
                 leads() ? "slow or stuck" : "slow, stuck or waiting for another");
    }
  }
  return ReadOwnFile(path);
}

void JobGroup::Gather(const std::string& message,
                      const std::function<void(int, std::string_view)>& receive) {
  ++messages_;
  if (!leads()) return WriteFile(MessagePath(name_, messages_), message);
  receive(1, message);
  for (const Peer& peer : peers_) {
    receive(peer.job_id, Await(peer));
    RemoveFile(MessagePath(peer.name, messages_));
  }
  // Every job has now read the broadcast before this.
  RemoveFile(MessagePath(name_, messages_ - 1));
}

std::string JobGroup::Broadcast(std::string message) {
  ++messages_;
  if (!leads()) return Await(peers_.front());
  WriteFile(MessagePath(name_, messages_), message);
  return message;
}

void JobGroup::Leave() {
  const auto ignore = [](int, std::string_view) {};
  Gather("", ignore);
  Broadcast("");
  // A job's last message says that it will touch the directory no more.
  heart_ = {};
  Gather("", ignore);
  if (!leads()) return;
  RemoveFiles("");
  rmdir(directory_.c_str());
}

void JobGroup::Abort(std::string_view reason) noexcept {
  heart_ = {};
  try {
    if (leads()) RemoveFiles(kMessagePrefix);
    WriteStatus(reason);
  } catch (const std::exception&) {
    // The others will notice the silence.
  }
}

void JobGroup::RemoveFiles(std::string_view prefix) const {
  for (const std::string& name : ListDirectory(directory_)) {
    // Not remove-or-throw: NFS holds on to a file that some host still has open.
    if (name.starts_with(prefix)) unlink((directory_ + '/' + name).c_str());
  }
}

std::string JobGroup::StatusPath(int job_id) const {
  return fmt::format("{}/job{}", directory_, job_id);
}

std::string JobGroup::MessagePath(std::string_view sender, int64_t number) const {
  return fmt::format("{}/{}{}.{}", directory_, kMessagePrefix, sender, number);
}

}  // namespace hearken
