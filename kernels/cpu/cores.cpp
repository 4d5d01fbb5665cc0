#include "cpu/cores.h"

#include <reel/kernels/types.h>
#include <sched.h>

#include <algorithm>
#include <fstream>
#include <string>

namespace reel::kernels {
namespace {

namespace fs = std::filesystem;

/// A group may use `quota` microseconds of each `period`. With no limit, version 2 of control
/// groups has "max" for the quota, and version 1 has -1.
std::optional<int> quota_of(const fs::path& group, bool version_2) {
  Index quota = 0;
  Index period = 0;
  if (version_2) {
    std::ifstream(group / "cpu.max") >> quota >> period;
  } else {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return static_cast<int>(std::min<Index>(divide_up(quota, period), CPU_SETSIZE));
}

}  // namespace

std::optional<int> quota_cores(const fs::path& root) {
  std::optional<int> least;
  std::ifstream groups(root / "proc/self/cgroup");  // lines of number:controllers:path
  for (std::string number, controllers, path; std::getline(groups, number, ':') &&
                                              std::getline(groups, controllers, ':') &&
                                              std::getline(groups, path);) {
    const bool version_2 = controllers.empty();
    if (!version_2 && !(',' + controllers + ',').contains(",cpu,")) continue;
    // Every ancestor's limit holds too. A container may see only its own group, at the top.
    const fs::path top = root / (version_2 ? "sys/fs/cgroup" : "sys/fs/cgroup/cpu");
    for (fs::path group = fs::path(path).relative_path();; group = group.parent_path()) {
      const std::optional<int> quota = quota_of(top / group, version_2);
      if (quota && (!least || quota < least)) least = quota;
      if (group.empty()) break;
    }
  }
  return least;
}

int usable_cores() {
  cpu_set_t cores;
  const int allowed = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
  return std::min(allowed, quota_cores().value_or(allowed));
}

}  // namespace reel::kernels
