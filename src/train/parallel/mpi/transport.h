#pragma once
#include <span>
#include <string>
#include <vector>

// All that a tool knows of libhearken-mpi.so.
namespace hearken {

// Every rank makes the same calls in the same order, from one thread at a time. A call waits for
// all the ranks, and gives each the same result.
class Transport {
 public:
  virtual ~Transport() = default;

  virtual int rank() const = 0;
  virtual int size() const = 0;

  // The least of the ranks' values. It leaves the core free as it waits, which a sum may not.
  virtual int Least(int value) = 0;

  virtual void Sum(std::span<float> values) = 0;

  // The message of each rank.
  virtual std::vector<std::string> Gather(const std::string& message) = 0;

  // The last call, from the thread that started the transport. A process that ends without it ends
  // the whole job.
  virtual void Finish() = 0;
};

}  // namespace hearken

// The module's entry points. The second may be called once, and only if the first gives
// BuildVersion(); its result is null if this MPI cannot be called from a second thread.
extern "C" const char* HearkenMpiVersion();
extern "C" hearken::Transport* HearkenStartMpi();
