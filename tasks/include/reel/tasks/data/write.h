#pragma once

#include <reel/tasks/data/example.h>

#include <filesystem>
#include <string>
#include <vector>

namespace reel {

/// Writes `data` in one of `writable_format_names()`, or, if `format` is empty, in the one that
/// the path's ending names. A last `.gz` compresses it. What stands at `path` is replaced only once
/// the new file is whole. Returns a line for each kind of thing that the format cannot hold, with a
/// count. Throws if it can hold none of the data.
std::vector<std::string> write_dataset(const Dataset& data, const std::filesystem::path& path,
                                       const std::string& format = "");

std::vector<std::string> writable_format_names();

}  // namespace reel
