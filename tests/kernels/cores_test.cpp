#include "../../kernels/cpu/cores.h"

#include <gtest/gtest.h>

#include "support/temp_dir.h"

namespace reel::kernels {
namespace {

TEST(Cores, FollowTheTightestQuotaAboveAVersion2Group) {
  const TempDir root;
  EXPECT_EQ(quota_cores(root.path()), std::nullopt);
  root.write("proc/self/cgroup", "0::/jobs/mine\n");
  root.write("sys/fs/cgroup/jobs/mine/cpu.max", "max 100000\n");
  EXPECT_EQ(quota_cores(root.path()), std::nullopt);
  root.write("sys/fs/cgroup/cpu.max", "800000 100000\n");
  EXPECT_EQ(quota_cores(root.path()), 8);
  root.write("sys/fs/cgroup/jobs/cpu.max", "250000 100000\n");
  EXPECT_EQ(quota_cores(root.path()), 3);
  root.write("sys/fs/cgroup/jobs/mine/cpu.max", "10000 100000\n");
  EXPECT_EQ(quota_cores(root.path()), 1);
}

// A container is told its group's path on the host, but sees that group as the top.
TEST(Cores, FollowAVersion1QuotaInAContainer) {
  const TempDir root;
  root.write("proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/docker/abc\n");
  root.write("sys/fs/cgroup/cpu/other/cpu.cfs_quota_us", "100000\n");
  root.write("sys/fs/cgroup/cpu/other/cpu.cfs_period_us", "100000\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(quota_cores(root.path()), std::nullopt);
  root.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "200000\n");
  EXPECT_EQ(quota_cores(root.path()), 2);
}

}  // namespace
}  // namespace reel::kernels
