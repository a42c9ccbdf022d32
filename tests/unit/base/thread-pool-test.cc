#include "base/thread-pool.h"

#include <sched.h>

#include <algorithm>
#include <atomic>

#include "support/test-support.h"

namespace hearken {
namespace {

TEST(ThreadPool, RunsEachIndexOnceAndNeverSharesAWorker) {
  ThreadPool pool(4);
  std::vector<std::atomic<int>> busy(pool.size());
  for (int count = 0; count < 200; ++count) {
    std::vector<int> runs(count);
    pool.ParallelFor(count, [&](int index, int worker) {
      EXPECT_EQ(++busy.at(worker), 1);
      ++runs[index];
      --busy[worker];
    });
    ASSERT_EQ(runs, std::vector<int>(count, 1));
  }
}

TEST(ThreadPool, PassesOnAnErrorAndStaysUsable) {
  ThreadPool pool(3);
  const auto fail_at_seven = [](int index, int) {
    if (index == 7) throw Error("seven");
  };
  EXPECT_TRUE(FailsWith([&] { pool.ParallelFor(20, fail_at_seven); }, {"seven"}));
  EXPECT_NO_THROW(pool.ParallelFor(7, fail_at_seven));
}

TEST(ThreadPool, HonoursTheAffinityMask) {
  cpu_set_t saved;
  ASSERT_EQ(sched_getaffinity(0, sizeof(saved), &saved), 0);
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  ASSERT_EQ(sched_setaffinity(0, sizeof(one), &one), 0);
  EXPECT_EQ(ThreadPool().size(), 1);
  ASSERT_EQ(sched_setaffinity(0, sizeof(saved), &saved), 0);
}

TEST(AvailableCores, RanksShareWhatTheJobWasGivenButNotWhatEachTaskWas) {
  const ScopedVariable no_node("SLURM_CPUS_ON_NODE", "");
  const ScopedVariable no_task("SLURM_CPUS_PER_TASK", "");
  const ScopedVariable no_slots("NSLOTS", "");
  const int all = AvailableCores();
  EXPECT_EQ(AvailableCores(2), std::max(all / 2, 1));
  EXPECT_EQ(AvailableCores(all + 1), 1);
  for (const char* name : {"SLURM_CPUS_ON_NODE", "SLURM_CPUS_PER_TASK", "NSLOTS"}) {
    const ScopedVariable one(name, "1");
    EXPECT_EQ(AvailableCores(), 1) << name;
    const ScopedVariable more_than_there_are(name, "100000");
    EXPECT_EQ(AvailableCores(), all) << name;
  }
  const ScopedVariable task("SLURM_CPUS_PER_TASK", "2");
  EXPECT_EQ(AvailableCores(2), std::clamp(all / 2, 1, 2));
}

}  // namespace
}  // namespace hearken
