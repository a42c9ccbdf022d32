#include "train/parallel/launch.h"

#include <dlfcn.h>
#include <sched.h>

#include <algorithm>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#include "base/build-info.h"
#include "base/installation.h"
#include "base/strings.h"
#include "base/thread-pool.h"
#include "matrix/probe/survey.h"

namespace hearken {
namespace {

Transport& StartMpi() {
  const std::string path = FindModule("libhearken-mpi.so");
  if (path.empty()) {
    throw Error("this build has no MPI; install Open MPI (libopenmpi-dev) and run {} MPI=yes",
                MakeCommand());
  }
  // Global, as Open MPI's plug-ins expect. Never closed.
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL);
  if (library == nullptr) {
    throw Error("{}; install or load the Open MPI that Hearken was built with", dlerror());
  }
  const auto version =
      reinterpret_cast<decltype(&HearkenMpiVersion)>(dlsym(library, "HearkenMpiVersion"));
  const auto start =
      reinterpret_cast<decltype(&HearkenStartMpi)>(dlsym(library, "HearkenStartMpi"));
  if (version == nullptr || start == nullptr || std::string_view(version()) != BuildVersion()) {
    throw Error("{} is from another build; run {} MPI=yes", path, MakeCommand());
  }
  Transport* transport = start();
  if (transport == nullptr)
    throw Error("this MPI lacks MPI_THREAD_SERIALIZED; use Open MPI 3 or later");
  return *transport;
}

void ShareMachine(Ranks& ranks, BackendOptions& device) {
  const std::vector<int> local = ranks.LocalRanks();
  AssignGpu(static_cast<int>(std::ranges::find(local, ranks.rank()) - local.begin()));

  cpu_set_t mask{};
  sched_getaffinity(0, sizeof(mask), &mask);
  const std::string cores(reinterpret_cast<const char*>(&mask), sizeof(mask));
  const std::vector<std::string> masks = ranks.Gather(cores);
  const auto sharers = static_cast<int>(
      std::ranges::count_if(local, [&](int other) { return masks[other] == cores; }));
  if (device.num_threads == 0) device.num_threads = AvailableCores(sharers);
}

}  // namespace

// Inside a Slurm job, mpirun has the last word.
int LaunchedRanks() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const char* value = std::getenv(name)) return ParseNumber<int>(value).value_or(1);
  }
  return 1;
}

void RunOnRanks(const RankOptions& options, BackendOptions device,
                const std::function<void(Ranks&, const BackendOptions&)>& body) {
  options.Check();
  const int launched = options.data_parallel ? LaunchedRanks() : 1;
  if (launched <= 1) {
    Ranks alone;
    return body(alone, device);
  }
  Transport* transport = nullptr;
  try {
    transport = &StartMpi();
    if (transport->size() != launched) {
      throw Error("MPI sees {}; launch with Open MPI's own mpirun, or with srun --mpi=pmix",
                  transport->size());
    }
  } catch (const Error& error) {
    throw Error(
        "started as one of {} ranks, but {} (for separate runs, give --data-parallel=false)",
        launched, error.what());
  }
  Ranks ranks(*transport, options);
  ranks.Run([&] {
    ShareMachine(ranks, device);
    body(ranks, device);
  });
}

}  // namespace hearken
