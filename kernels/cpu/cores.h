#pragma once

#include <filesystem>
#include <optional>

namespace reel::kernels {

/// The cores that this process may run on, and has the time to keep busy.
int usable_cores();

/// The cores' worth of time that the process's control groups allow it, as `docker run --cpus`
/// sets, rounded up. `root` stands for "/".
std::optional<int> quota_cores(const std::filesystem::path& root = "/");

}  // namespace reel::kernels
