#include "base/host-memory.h"

#include "support/test-support.h"

namespace hearken {
namespace {

TEST(HostMemory, TakesTheLeastOfTheMachineAndEachControlGroup) {
  const TempDir root;
  root.Write("proc/meminfo", "MemTotal: 9000 kB\nMemAvailable:    8000 kB\n");
  EXPECT_EQ(AvailableMemory(root.path()), 8000U * 1024);

  root.Write("proc/self/cgroup", "4:memory:/job\n1:cpu:/\n0::/slurm/step\n");
  root.Write("sys/fs/cgroup/slurm/step/memory.max", "max\n");
  root.Write("sys/fs/cgroup/slurm/memory.max", "5000\n");
  root.Write("sys/fs/cgroup/slurm/memory.current", "3000\n");
  root.Write("sys/fs/cgroup/slurm/memory.stat", "anon 1500\nactive_file 500\ninactive_file 1000\n");
  EXPECT_EQ(AvailableMemory(root.path()), 3500U);

  root.Write("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "2000\n");
  root.Write("sys/fs/cgroup/memory/job/memory.usage_in_bytes", "700\n");
  EXPECT_EQ(AvailableMemory(root.path()), 1300U);
}

TEST(HostMemory, ReadsAndWritesSizes) {
  EXPECT_EQ(ParseBytes("2G"), size_t{2} << 30);
  EXPECT_EQ(ParseBytes("1.5GiB"), size_t{3} << 29);
  EXPECT_EQ(ParseBytes("64kb"), 65536U);
  EXPECT_EQ(ParseBytes("1000"), 1000U);
  for (const char* bad : {"", "G", "0", "-1M", "2X", "nan", "1e30"})
    EXPECT_FALSE(ParseBytes(bad)) << bad;
  EXPECT_EQ(FormatBytes(100), "100 bytes");
  EXPECT_EQ(FormatBytes(size_t{3} << 29), "1.5 GiB");
}

}  // namespace
}  // namespace hearken
