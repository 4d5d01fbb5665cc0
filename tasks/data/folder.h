#pragma once

#include <filesystem>
#include <span>
#include <vector>

namespace reel {

/// Sorted, so that the examples' order does not depend on the file system.
std::vector<std::filesystem::path> sorted_entries(const std::filesystem::path& folder);

/// Throws if the name of one of a folder's entries marks it as dev or test data, which must never
/// be trained on unasked.
void refuse_splits(const std::filesystem::path& folder,
                   std::span<const std::filesystem::path> entries);

}  // namespace reel
