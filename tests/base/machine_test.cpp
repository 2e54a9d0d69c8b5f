#include "gpumr/host/base/machine.hpp"

#include <gtest/gtest.h>

#include "gpumr/kernels/limits.hpp"
#include "gpumr/tests/support/scratch.hpp"

namespace gpumr::testing {

TEST(Machine, TakesTheTightestCgroup2Ancestor) {
  const Scratch root;
  root.write("proc/self/cgroup", "0::/pod/task\n");
  root.write("proc/meminfo", "MemTotal: 9000000 kB\nMemAvailable: 8388608 kB\n");
  EXPECT_EQ(free_memory_bytes(root.path()), 8 * kGiB);

  root.write("sys/fs/cgroup/pod/task/memory.max", "max\n");
  root.write("sys/fs/cgroup/pod/task/cpu.max", "max 100000\n");
  root.write("sys/fs/cgroup/pod/memory.max", "1073741824\n");
  root.write("sys/fs/cgroup/pod/memory.stat", "anon 268435456\nfile 500000000\n");
  root.write("sys/fs/cgroup/pod/cpu.max", "50000 100000\n");
  EXPECT_EQ(free_memory_bytes(root.path()), 768 * kMiB);
  EXPECT_EQ(usable_cpus(root.path()), 1);
}

TEST(Machine, ReadsCgroup1AsAContainerMountsIt) {
  const Scratch root;
  root.write("proc/self/cgroup", "5:cpu,cpuacct:/docker/abc\n4:memory:/docker/abc\n");
  root.write("proc/meminfo", "MemAvailable: 8388608 kB\n");
  root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "536870912\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "100000\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(free_memory_bytes(root.path()), 512 * kMiB);
  EXPECT_EQ(usable_cpus(root.path()), 1);
}

}  // namespace gpumr::testing
